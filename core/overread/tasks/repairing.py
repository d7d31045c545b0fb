"""Trying each remedy on a model, from the cheapest."""

import time
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from overread.domain.errors import InputError
from overread.domain.lessons import Answers, accuracies
from overread.domain.repair import REMEDIES, Remedy, Trial
from overread.domain.training import Population, Training
from overread.imaging.read import Reader
from overread.inference.scorer import Scorer, open_scorer
from overread.jobs.job import Progress
from overread.jobs.training_orders import Lesson, Remedied, TryRemedies
from overread.repair.choice import Attempt, choose, selection_figures
from overread.repair.on_the_card import with_new_calibration, with_new_thresholds
from overread.repair.trial_wording import fine_tuning_text, replay_text, statistics_text
from overread.tasks.imitation import imitation_of_new_cases
from overread.training.adaptation import adapt_batch_norms
from overread.training.batches import Batches
from overread.training.blending import blend_back
from overread.training.examples import Images, why_not_learnable
from overread.training.imitating import Imitation
from overread.training.layers import batch_norms
from overread.training.limits import within_limits
from overread.training.loop import Trainer
from overread.training.pupil import Pupil
from overread.training.scoring import MOST_TO_SELECT_ON, Sitting

_MOST_TO_FIT_SCORES_ON = 150
"""Of each population. Two numbers for each finding are fitted."""
_Answered = dict[Population, Answers]


class _Outcome(NamedTuple):
    attempt: Attempt
    weights: Path | None = None


def try_remedies(order: TryRemedies) -> Iterator[Remedied | Progress]:
    with Reader() as reader:
        images = Images(reader, order.lesson.card)
        remedies = _Remedies(order.lesson, images, imitate=order.imitate)
        trials = [(yield from remedies.as_it_was())]
        outcomes: dict[Remedy, _Outcome] = {}
        for remedy in REMEDIES:
            began, outcome = time.monotonic(), "It was not asked for."
            found = (yield from remedies.attempt(remedy)) if remedy in order.remedies else outcome
            if isinstance(found, str):
                trials.append(Trial(remedy=remedy, not_tried=found))
            else:
                outcomes[remedy] = found
                trials.append(found.attempt.trial(remedy, time.monotonic() - began))
    if not outcomes:
        reasons = dict.fromkeys(at.not_tried or "" for at in trials if at.remedy in order.remedies)
        raise InputError(f"No such remedy can be tried on this model. {' '.join(reasons)}")
    attempts = {name: each.attempt for name, each in outcomes.items()}
    remedy, why = choose(attempts, remedies.baseline)
    chosen = outcomes[remedy]
    yield Remedied(
        trials=tuple(trials),
        remedy=remedy,
        why_chosen=why,
        weights=chosen.weights,
        card=chosen.attempt.card,
        training=remedies.training,
        unreadable=images.unreadable,
    )


class _Remedies:
    """Each answers with its outcome, or with the reason why it cannot be tried."""

    def __init__(self, lesson: Lesson, images: Images, *, imitate: bool) -> None:
        self._lesson, self._images, self._imitate = lesson, images, imitate
        self._selection = Sitting(lesson, images, lesson.select, MOST_TO_SELECT_ON)
        self._original = open_scorer(lesson.weights, lesson.card, lesson.device)
        self._before: _Answered = {}
        self._fitting: _Answered = {}
        self.training: Training | None = None

    @property
    def baseline(self) -> float:
        return self._before["old"].balanced_accuracy(self._lesson.card)

    def as_it_was(self) -> Generator[Progress, None, Trial]:
        self._before = yield from self._sit("Scoring the model as it is", self._original)
        return Trial(remedy=None, selection=selection_figures(self._lesson.card, self._before))

    def attempt(self, remedy: Remedy) -> Generator[Progress, None, _Outcome | str]:
        if remedy in ("threshold", "recalibration"):
            return (yield from self._on_the_card(remedy))
        pupil = Pupil(self._lesson)
        if reason := pupil.why_unchangeable() or why_not_learnable(self._lesson):
            return reason
        with within_limits(pupil.device, self._lesson.settings.batch_size):
            return (yield from (self._adapt if remedy == "batch_norm" else self._fine_tune)(pupil))

    def _on_the_card(self, remedy: Remedy) -> Generator[Progress, None, _Outcome | str]:
        lesson = self._lesson
        if remedy == "threshold" and lesson.card.task == "multiclass":
            return "A multi-class model takes its highest score, and has no threshold."
        if not self._fitting:
            most = _MOST_TO_FIT_SCORES_ON * min(len(lesson.card.findings), 4)
            fitting = Sitting(lesson, self._images, lesson.fit, most)
            self._fitting = yield from fitting.sit(self._original, _stage("Fitting to its scores"))
        change = with_new_thresholds if remedy == "threshold" else with_new_calibration
        return _Outcome(change(lesson.card, self._fitting, self._before))

    def _adapt(self, pupil: Pupil) -> Generator[Progress, None, _Outcome | str]:
        if not (norms := batch_norms(pupil.network)):
            return "The network has no batch norm."
        batches = Batches(self._lesson, self._images, pupil.device)
        steps = adapt_batch_norms(pupil, batches, self._lesson.settings.batch_size)
        yield from map(_stage("Adapting the batch norms"), steps)
        answers = yield from self._sit("Scoring the adapted model", pupil.scorer())
        attempt = Attempt(pupil.card, answers, statistics_text(len(norms)))
        return _Outcome(attempt, pupil.save("adapted"))

    def _fine_tune(self, pupil: Pupil) -> Generator[Progress, None, _Outcome]:
        lesson = self._lesson
        imitation, original = Imitation(), pupil.weights()
        if self._imitate:
            imitation = yield from imitation_of_new_cases(lesson, self._images)
        batches = Batches(lesson, self._images, pupil.device, imitation)
        trainer = Trainer(lesson, pupil, batches, self._selection)
        self.training = yield from trainer.train(accuracies(lesson.card, self._before))
        sit = partial(self._sit, "Scoring the fine-tuned model")
        share, answers = yield from blend_back(pupil, original, self._before["old"], sit)
        text = fine_tuning_text(self.training, share)
        if "new" in lesson.fit:
            text += " " + replay_text(self.training, imitation.shifts, bool(imitation.colours))
        return _Outcome(Attempt(pupil.card, answers, text), pupil.save("fine-tuned"))

    def _sit(self, message: str, scorer: Scorer) -> Generator[Progress, None, _Answered]:
        return self._selection.sit(scorer, _stage(message))


def _stage(message: str) -> Callable[[float], Progress]:
    return partial(Progress, message)
