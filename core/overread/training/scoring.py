"""A model's scores on a lesson's own cases, as they are and under its policy."""

from collections.abc import Callable, Generator, Mapping
from itertools import islice

import numpy as np

from overread.domain.errors import InputError
from overread.domain.lessons import Answers
from overread.domain.plan import CLEAN
from overread.domain.pooling import pool_labels, pool_scores
from overread.domain.record import Floats, Integers
from overread.domain.training import Population
from overread.inference.scorer import Scorer
from overread.inference.slices import Prepared
from overread.jobs.job import Progress
from overread.jobs.training_orders import Examples, Lesson
from overread.shifts.surroundings import Surroundings
from overread.training.augmentation import augmenting
from overread.training.batches import class_balancing
from overread.training.examples import Images

MOST_TO_SELECT_ON = 1000
_STUDIES_AT_ONCE = 16


class Sitting:
    """The same studies, with the same shifts, for every model that sits it."""

    def __init__(
        self, lesson: Lesson, images: Images, examples: Mapping[Population, Examples], most: int
    ) -> None:
        self._card, self._images, self._seed = lesson.card, images, lesson.settings.seed
        self._augment = augmenting(lesson.policy.model_copy(update={"untouched": 0.0}))
        self._examples = dict(examples)
        if lesson.policy.audit and "new" not in examples:
            self._examples["shifted"] = examples["old"]
        self._studies = {name: self._sample(at, most) for name, at in self._examples.items()}

    def sit(
        self, scorer: Scorer, progress: Callable[[float], Progress]
    ) -> Generator[Progress, None, dict[Population, Answers]]:
        total, done, answers = sum(map(len, self._studies.values())), 0, {}
        for name, studies in self._studies.items():
            scored: list[tuple[Integers, float, Floats]] = []
            waiting, at_once = iter(studies), self._at_once(self._examples[name])
            while chunk := list(islice(waiting, at_once)):
                scored += self._score(scorer, name, chunk)
                done += len(chunk)
                yield progress(done / total)
            if not scored:
                raise InputError(
                    f"None of the images can be read: {self._images.unreadable[-1].reason}. "
                    "Connect their folder again, and resume."
                )
            examples, (members, weights, scores) = self._examples[name], zip(*scored, strict=True)
            answers[name] = Answers(
                scores=np.array(scores),
                truth=np.array([pool_labels(self._card, examples.truth[at]) for at in members]),
                patients=np.array([examples.patients[at[0]] for at in members]),
                stands_for=np.array(weights),
            )
        return answers

    def _at_once(self, examples: Examples) -> int:
        """A volume that is scored slice by slice can take hundreds of megabytes."""
        by_slice = not self._card.input.depth and any(at.count > 1 for at in examples.sources)
        return 1 if by_slice else _STUDIES_AT_ONCE

    def _sample(self, examples: Examples, most: int) -> list[tuple[Integers, float]]:
        """Each study's images, and how many studies it stands for. Rare classes are favoured."""
        order = np.argsort(examples.studies, kind="stable")
        studies = np.split(order, np.flatnonzero(np.diff(examples.studies[order])) + 1)
        if len(studies) <= most:
            return [(members, 1.0) for members in studies]
        truth = np.array([pool_labels(self._card, examples.truth[at]) for at in studies])
        chances = np.minimum(1, most * class_balancing(truth))
        taken = np.random.default_rng([self._seed, 3]).random(len(studies)) < chances
        return [(studies[at], 1 / chances[at]) for at in np.flatnonzero(taken)]

    def _score(
        self, scorer: Scorer, name: Population, studies: list[tuple[Integers, float]]
    ) -> list[tuple[Integers, float, Floats]]:
        shown = [(study, self._inputs(name, study[0])) for study in studies]
        inputs = [(CLEAN, each) for _, images in shown for image in images for each in image]
        rows = iter(scorer.score_slices(inputs, self._seed) if inputs else ())
        pooling, scored = self._card.pooling, []
        for study, images in shown:
            by_slice = (np.array(list(islice(rows, len(image)))) for image in images)
            if by_image := [pool_scores(self._card, at, pooling.volume)[0] for at in by_slice]:
                pooled = pool_scores(self._card, np.array(by_image), pooling.study)[0]
                scored.append((*study, pooled))
        return scored

    def _inputs(self, name: Population, members: Integers) -> list[list[Prepared]]:
        """Nothing for a study that has lost an image, which may have held the finding."""
        images = []
        for at in members.tolist():
            source = self._examples[name].sources[at]
            if (pixels := self._images.of(source)) is None:
                return []
            if name == "shifted":
                pixels = self._augment(pixels, np.random.default_rng([self._seed, 4, at]))
            images.append([Prepared(source.sha256, row, Surroundings()) for row in pixels.split(1)])
        return images
