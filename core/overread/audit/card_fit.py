"""How well scores fit labels, and whether one way of making them fits far better than another."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from overread.domain.audit import Estimate
from overread.domain.record import Floats, Integers
from overread.domain.scores import finding_scores, flags
from overread.metrics import ranking
from overread.metrics.draws import Draws, Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.resampling import Resampling
from overread_models.card import ModelCard

FEWEST_OF_A_CLASS = 5
METRICS = ("auroc", "balanced_accuracy", "sensitivity", "specificity")
LARGE_GAIN = {"auroc": 0.10, "balanced_accuracy": 0.20}
LEAST_GAIN = 0.05
"""Enough only if it also cuts the shortfall from perfect to ERRORS_LEFT of what it was."""
ERRORS_LEFT = 1 / 3
CERTAIN_GAIN = 0.02
"""The whole interval must lie above this."""
RANKING_SLACK = 0.01
"""Any change moves scores across the threshold. Better calls count only if ranking holds."""
OUTRANKED_BY = 0.15
"""In one finding's AUROC, with at least FEWEST_TO_OUTRANK patients of each class."""
FEWEST_TO_OUTRANK = 10
_RESAMPLES = 2000


@dataclass(frozen=True)
class Gain:
    estimates: dict[str, Estimate]
    large: tuple[str, ...]
    """The metrics in which the sample shows a far better fit."""
    proven: tuple[str, ...]
    """Those of them whose interval bears it out."""


class Judge:
    """Of one case for each patient. Figures are means over the findings that can be judged."""

    def __init__(self, card: ModelCard, truth: Integers, fewest: int = FEWEST_OF_A_CLASS) -> None:
        self._card, self._truth = card, truth
        self.smaller_class = np.minimum((truth == 1).sum(axis=0), (truth == 0).sum(axis=0))
        self.judged: list[int] = np.flatnonzero(self.smaller_class >= fewest).tolist()

    def merit(self, scores: Floats) -> float:
        """For putting alternatives in order: the mean of AUROC and balanced accuracy."""
        figures = []
        for sample in self._samples(scores):
            right = [(sample.called == at)[sample.truth == at].mean() for at in (0, 1)]
            figures += [_auroc(sample.scores, sample.truth), np.mean(right)]
        return float(np.mean(figures))

    def misfits(self, scores: Floats) -> Floats:
        """Labels x outputs: how badly each output ranks each label's cases."""
        card = self._card
        costs = np.zeros((len(card.labels),) * 2)
        for at in self.judged:
            known = self._truth[:, at] >= 0
            costs[card.labels.index(card.findings[at])] = [
                1 - _auroc(output[known], self._truth[known, at]) for output in scores.T
            ]
        return costs

    def outranked(self, scores: Floats) -> dict[str, str]:
        """Findings that another label's output ranks much better, which a mean would hide."""
        labels, costs = self._card.labels, self.misfits(scores)
        enough = np.flatnonzero(self.smaller_class >= FEWEST_TO_OUTRANK)
        return {
            labels[at]: labels[costs[at].argmin()]
            for at in (labels.index(self._card.findings[each]) for each in enough)
            if costs[at, at] - costs[at].min() >= OUTRANKED_BY
        }

    def measure(self, scores: Floats, seed: int, stream: int) -> "Measured":
        """Two that will be compared need the same seed, and different streams."""
        resampling = Resampling(np.arange(len(scores)), seed, _RESAMPLES)
        measurers = [
            Measurer(sample, resampling, stream * len(self.judged) + at)
            for at, sample in enumerate(self._samples(scores))
        ]
        means = {}
        for metric in METRICS:
            draws = [measurer.draws(metric) for measurer in measurers]
            cases = np.unique(np.concatenate([each.cases for each in draws]))
            means[metric] = Draws(np.mean([each.values for each in draws], axis=0), cases, "")
        return Measured(means, resampling, int((self.smaller_class[self.judged] - 1).sum()))

    def _samples(self, scores: Floats) -> list[Sample]:
        flagged, own = flags(self._card, scores), finding_scores(self._card, scores)
        known = {at: np.flatnonzero(self._truth[:, at] >= 0) for at in self.judged}
        return [
            Sample.of_finding(cases, self._truth[cases, at], flagged[cases, at], own[cases, at])
            for at, cases in known.items()
        ]


@dataclass(frozen=True)
class Measured:
    draws: dict[str, Draws]
    resampling: Resampling
    freedom: int
    """Of Student's t, which keeps a handful of patients from proving much."""

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {metric: estimate(at, self.resampling) for metric, at in self.draws.items()}

    @property
    def leaves_room(self) -> bool:
        """Whether even a perfect fit would count as far better."""
        return any(1 - self.value(metric) >= LEAST_GAIN for metric in LARGE_GAIN)

    def value(self, metric: str) -> float:
        return float(self.draws[metric].values[0])

    def gain_over(self, card: "Measured", alternatives: int) -> Gain:
        """The intervals hold together, at 95%, for both metrics of all the alternatives."""
        # Bonferroni's tails lie too far out for the draws' own quantiles.
        reach = -stdtrit(self.freedom, 0.025 / (len(LARGE_GAIN) * alternatives))
        estimates, large, proven = {}, [], []
        ranks_as_well = self.value("auroc") >= card.value("auroc") - RANKING_SLACK
        for metric, plenty in LARGE_GAIN.items():
            gains = self.draws[metric].values - card.draws[metric].values
            gain, centre, spread = gains[0], gains[1:].mean(), reach * gains[1:].std()
            low, high = max(-1, min(gain, centre - spread)), min(1, max(gain, centre + spread))
            n = len(self.draws[metric].cases)
            estimates[metric] = Estimate(value=gain, low=low, high=high, n=n, patients=n)
            cuts_errors = 1 - self.value(metric) <= ERRORS_LEFT * (1 - card.value(metric))
            if ranks_as_well and (gain >= plenty or (gain >= LEAST_GAIN and cuts_errors)):
                large.append(metric)
                proven += [metric] * bool(low > CERTAIN_GAIN)
        return Gain(estimates, tuple(large), tuple(proven))


def _auroc(scores: Floats, truth: Integers) -> float:
    steps = np.unique(scores, return_inverse=True)[1]
    positive, negative = (np.bincount(steps, truth == at)[None] for at in (1, 0))
    return float(ranking.auroc(positive.astype(float), negative.astype(float))[0])
