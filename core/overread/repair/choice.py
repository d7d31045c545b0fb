"""Which remedy goes to the gate: the cheapest that does about as well as the best."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.lessons import Answers, accuracies, mean_error
from overread.domain.repair import REMEDIES, Remedy, Trial
from overread.domain.scores import UNKNOWN, finding_scores, flags
from overread.domain.training import Population
from overread.metrics.draws import Draws, Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.resampling import Resampling
from overread_models.card import Calibration, ModelCard

_AS_GOOD = 0.01
"""In balanced accuracy, and in the balanced Brier score."""
_RESTORED = 0.02
_SPREAD_OF_A_CASE, _MOST_DOUBT = 0.25, 0.05
"""Of the difference between two remedies' Brier scores."""
_RESAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Attempt:
    card: ModelCard
    answers: Mapping[Population, Answers]
    """On the selection cases."""
    change: str
    thresholds: dict[str, float] = field(default_factory=dict)
    calibration: dict[str, Calibration] = field(default_factory=dict)

    @property
    def accuracy(self) -> float:
        return fmean(accuracies(self.card, self.answers).values())

    @property
    def error(self) -> float:
        return mean_error(self.card, self.answers)

    def trial(self, remedy: Remedy, seconds: float) -> Trial:
        return Trial(
            remedy=remedy,
            change=self.change,
            thresholds=self.thresholds,
            calibration=self.calibration,
            selection=selection_figures(self.card, self.answers),
            seconds=round(seconds, 1),
        )


def choose(attempts: Mapping[Remedy, Attempt], baseline: float) -> tuple[Remedy, str]:
    """With the reason. The baseline is the original's balanced accuracy on the old cases."""
    if len(attempts) == 1:
        return next(iter(attempts)), "It was the only remedy tried."
    best = min(attempts.values(), key=lambda attempt: attempt.error)
    remedy = next(
        name
        for name in REMEDIES
        if (own := attempts.get(name))
        and own.error <= best.error + _AS_GOOD
        and own.accuracy >= best.accuracy - _AS_GOOD
    )
    tuned = attempts.get("fine_tuning", attempts[remedy])
    if tuned is not attempts[remedy] and _falls_short(attempts[remedy], tuned, baseline):
        return (
            "fine_tuning",
            "The best cheaper remedy did not restore the old accuracy on the new cases, and they "
            "are too few to show that it is better.",
        )
    if attempts[remedy] is best:
        return remedy, "It had the lowest balanced Brier score on the selection cases."
    return (
        remedy,
        "It was the cheapest that came within a point of the best on the selection cases.",
    )


def _falls_short(cheaper: Attempt, tuned: Attempt, baseline: float) -> bool:
    """A few new cases often favour by chance a remedy that has learnt little from them."""
    if (new := cheaper.answers.get("new")) is None:
        return False
    return new.balanced_accuracy(cheaper.card) < baseline - _RESTORED and all(
        tuned.answers[name].balanced_error(tuned.card) - own.balanced_error(cheaper.card)
        <= min(_SPREAD_OF_A_CASE / len(own.truth) ** 0.5, _MOST_DOUBT)
        for name, own in cheaper.answers.items()
    )


def selection_figures(
    card: ModelCard, answers: Mapping[Population, Answers]
) -> dict[Population, Estimate]:
    return {name: _balanced_accuracy(card, each) for name, each in answers.items()}


def _balanced_accuracy(card: ModelCard, answers: Answers) -> Estimate:
    """The mean over the findings that have both classes; for multi-class, of the sensitivities."""
    resampling = Resampling(answers.patients, 0, _RESAMPLES).sampled(answers.stands_for)
    metric = "sensitivity" if card.task == "multiclass" else "balanced_accuracy"
    flagged, scores = flags(card, answers.scores), finding_scores(card, answers.scores)
    rows = []
    for column, truth in enumerate(answers.truth.T):
        cases = np.flatnonzero(truth != UNKNOWN)
        sample = Sample.of_finding(
            cases, truth[cases], flagged[cases, column], scores[cases, column]
        )
        if np.isfinite((values := Measurer(sample, resampling, column).draws(metric).values)[0]):
            rows.append(values)
    mean = np.mean(rows, axis=0) if rows else np.array([np.nan])
    return estimate(Draws(mean, np.arange(len(scores)), "a class has no cases"), resampling)
