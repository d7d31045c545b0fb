"""Each metric by name, on the sample and on every draw of a resampling."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from overread.domain.record import Booleans, Floats, Integers
from overread.metrics import calibration, counting, ranking_draws
from overread.metrics.resampling import Resampling
from overread.metrics.sample import Draws, Sample

__all__ = ["Draws", "Measurer", "Sample", "share_draws"]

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
_FROM_RANKS = {"auroc": ranking_draws.auroc, "average_precision": ranking_draws.average_precision}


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
        if metric in calibration.ERRORS:
            values, floor = calibration.calibration_error(
                metric, self._sample, self._resampling, self._stream
            )
            return Draws(values, cases, why, floor)
        return Draws(self._values(metric, parameters or {}), cases, why)

    def _values(self, metric: str, parameters: Mapping[str, float]) -> Floats:
        if metric in _FROM_COUNTS:
            return _FROM_COUNTS[metric](self._counts, **parameters)
        if metric in _FROM_RANKS:
            return _FROM_RANKS[metric](self._sample, self._resampling, self._beyond_all_scores)
        if metric == "expected_cost":
            return counting.expected_cost(
                self._counts, parameters["miss_cost"], self._sample.no_finding
            )
        if metric not in ("brier", "root_brier", "nll"):
            raise KeyError(metric)
        return calibration.mean_loss(metric, self._sample, self._resampling, self._stream)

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
    def _beyond_all_scores(self) -> Floats:
        """Imaginary patients of both classes score below and above everyone."""
        imaginary = self._resampling.imaginary(np.full((2, 2), 0.125), self._stream)
        return imaginary * self._patient_sizes[:, None]


def share_draws(events: Booleans, resampling: Resampling, stream: int = 0) -> Draws:
    """The share of all cases for which something happened."""
    everyone = np.arange(len(events))
    sample = Sample.of_finding(everyone, np.ones_like(everyone), events, events.astype(float))
    return Measurer(sample, resampling, stream).draws("sensitivity")
