"""Each metric by name, on the sample and on every draw of a resampling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from overread.domain.record import Booleans, Floats, Integers
from overread.metrics import counting, ranking
from overread.metrics.resampling import Resampling

ECE_BINS = 10

_FROM_COUNTS: dict[str, Callable[..., Floats]] = {
    "sensitivity": counting.sensitivity,
    "specificity": counting.specificity,
    "ppv": counting.ppv,
    "npv": counting.npv,
    "positive_likelihood_ratio": counting.positive_likelihood_ratio,
    "f1": counting.f_beta,
    "f_beta": counting.f_beta,
    "net_benefit": counting.net_benefit,
    "accuracy": counting.accuracy,
    "balanced_accuracy": counting.balanced_accuracy,
    "mcc": counting.mcc,
    "weighted_kappa": counting.weighted_kappa,
}
_FROM_RANKS = {"auroc": ranking.auroc, "average_precision": ranking.average_precision}


@dataclass(frozen=True, eq=False)
class Sample:
    """Cases whose class is known. With two classes, class 1 is the finding."""

    cases: Integers
    """Positions in the resampling."""
    truth: Integers
    called: Integers
    scores: Floats
    """One score a case for a finding; cases x classes for all the classes of a model."""
    no_finding: Booleans
    """For each class, whether it means that nothing was found."""

    @classmethod
    def of_finding(
        cls, cases: Integers, truth: Integers | Booleans, flagged: Booleans, scores: Floats
    ) -> "Sample":
        return cls(cases, truth.astype(int), flagged.astype(int), scores, np.array([True, False]))


@dataclass(frozen=True, eq=False)
class Draws:
    values: Floats
    """The sample's own value, then one for each draw."""
    cases: Integers
    """Those in the denominator."""
    undefined_because: str
    floor: float | None = None
    """A lower limit that replaces the draws' own, for a metric that resampling inflates."""


class Measurer:
    """Two measurers that will be subtracted need different streams, or their imaginary
    patients would cancel and a change could never be in doubt."""

    def __init__(self, sample: Sample, resampling: Resampling, stream: int = 0) -> None:
        self._sample = sample
        self._resampling = resampling
        self._stream = stream
        self._classes = len(sample.no_finding)

    def draws(self, metric: str, parameters: Mapping[str, float] | None = None) -> Draws:
        cases, why = self._denominator(metric)
        if len(self._sample.cases) == 0:
            return Draws(np.array([np.nan]), cases, "no case is labelled")
        if metric == "ece":
            values, floor = self._calibration_error()
            return Draws(values, cases, why, floor)
        return Draws(self._values(metric, parameters or {}), cases, why)

    def _values(self, metric: str, parameters: Mapping[str, float]) -> Floats:
        if metric in _FROM_COUNTS:
            return _FROM_COUNTS[metric](self._counts, **parameters)
        if metric in _FROM_RANKS:
            return _FROM_RANKS[metric](*self._weights_by_score)
        if metric == "expected_cost":
            return counting.expected_cost(
                self._counts, parameters["miss_cost"], self._sample.no_finding
            )
        if metric == "nll":
            return self._mean_loss(self._log_losses())
        brier = self._mean_loss(self._squared_errors())
        return {"brier": brier, "root_brier": np.sqrt(brier)}[metric]

    def _denominator(self, metric: str) -> tuple[Integers, str]:
        cases, truth, called = self._sample.cases, self._sample.truth, self._sample.called
        match metric:
            case "sensitivity":
                return cases[truth == 1], "no case has the finding"
            case "specificity":
                return cases[truth == 0], "no case is free of the finding"
            case "ppv":
                return cases[called == 1], "no case was flagged"
            case "npv":
                return cases[called == 0], "every case was flagged"
        if len(np.unique(truth)) < self._classes:
            return cases, "a class has no cases"
        if metric == "positive_likelihood_ratio":
            return cases, "there were no false flags"
        return cases, "every case got the same call"

    @cached_property
    def _patient_sizes(self) -> Floats:
        sample = self._sample
        by_class = (sample.cases[sample.truth == each] for each in range(self._classes))
        return np.array([self._resampling.images_per_patient(cases) for cases in by_class])

    @cached_property
    def _counts(self) -> Floats:
        sample, classes = self._sample, self._classes
        cells = sample.truth * classes + sample.called
        real = self._resampling.totals(sample.cases, cells, classes**2)
        # One imaginary right call and one wrong call, shared out among the classes.
        shares = np.where(np.eye(classes), 1, 1 / (classes - 1)) / classes
        imaginary = self._resampling.imaginary(shares, self._stream) * self._patient_sizes[:, None]
        return real.reshape(-1, classes, classes) + imaginary

    @cached_property
    def _weights_by_score(self) -> tuple[Floats, Floats]:
        sample = self._sample
        order = np.argsort(sample.scores, kind="stable")
        truth, scores = sample.truth[order], sample.scores[order]
        # Neighbouring negatives can share a step without changing either ranking metric.
        starts = np.flatnonzero(np.r_[True, scores[1:] != scores[:-1]])
        has_positive = np.add.reduceat(truth, starts) > 0
        steps = np.cumsum(has_positive | np.r_[True, has_positive[:-1]])
        step = np.repeat(steps, np.diff(np.r_[starts, len(scores)]))
        size = int(steps[-1]) + 2
        weights = self._resampling.totals(sample.cases[order], truth * size + step, 2 * size)
        weights = weights.reshape(-1, 2, size)
        # Imaginary patients of both classes score below and above everyone.
        imaginary = self._resampling.imaginary(np.full((2, 2), 0.125), self._stream)
        weights[:, :, [0, -1]] = imaginary * self._patient_sizes[:, None]
        return weights[:, 1], weights[:, 0]

    def _squared_errors(self) -> Floats:
        truth, scores = self._sample.truth, self._sample.scores
        if scores.ndim == 1:
            return (scores - truth) ** 2
        return np.asarray(((scores - np.eye(self._classes)[truth]) ** 2).sum(axis=1))

    def _log_losses(self) -> Floats:
        truth, scores = self._sample.truth, self._sample.scores
        if scores.ndim == 1:
            scores = np.stack([1 - scores, scores], axis=1)
        given = scores[np.arange(len(truth)), truth]
        return np.asarray(-np.log(np.maximum(given, np.finfo(float).eps)))

    def _mean_loss(self, losses: Floats) -> Floats:
        cases, one_group = self._sample.cases, np.zeros(len(losses), dtype=int)
        best, worst = self._resampling.imaginary(np.full(2, 0.25), self._stream).T
        size = self._resampling.images_per_patient(cases)
        total = self._resampling.totals(cases, one_group, 1, losses)[:, 0]
        weight = self._resampling.totals(cases, one_group, 1)[:, 0]
        return np.asarray(
            (total + size * worst * max(1.0, losses.max())) / (weight + size * (best + worst))
        )

    def _calibration_error(self) -> tuple[Floats, float]:
        sample = self._sample
        scores, outcome = sample.scores, sample.truth == 1
        if scores.ndim == 2:
            scores, outcome = scores.max(axis=1), sample.truth == sample.called
        bins = np.minimum((scores * ECE_BINS).astype(int), ECE_BINS - 1)
        gaps = self._resampling.totals(sample.cases, bins, ECE_BINS, outcome - scores)
        weight = self._resampling.totals(sample.cases, bins, ECE_BINS).sum(axis=1)
        size = self._resampling.images_per_patient(sample.cases)
        imaginary = size * self._resampling.imaginary(np.full(2, 0.25), self._stream)
        gaps[:, [0, -1]] += imaginary * [1, -1]
        gaps /= (weight + imaginary.sum(axis=1))[:, None]
        values = np.abs(gaps).sum(axis=1)
        # Noise only ever adds to a sum of absolute gaps, so the draws never reach down to the
        # truth. The true value is within the gaps' total error of the measured one.
        error = np.abs(gaps[1:] - gaps[0]).sum(axis=1)
        return values, max(0.0, float(values[0] - np.quantile(error, 0.975)))


def share_draws(events: Booleans, resampling: Resampling, stream: int = 0) -> Draws:
    """The share of all cases for which something happened."""
    everyone = np.arange(len(events))
    sample = Sample.of_finding(everyone, np.ones_like(everyone), events, events.astype(float))
    return Measurer(sample, resampling, stream).draws("sensitivity")
