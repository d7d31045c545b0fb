"""Whether scores can be read as probabilities, on the sample and on every draw.

Each calibration error is a length of the gaps between outcome and score, gathered at places along
the scale of scores. So it costs one pass over the cases, and never one over their pairs.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from overread.domain.record import Booleans, Floats
from overread.metrics.resampling import Resampling
from overread.metrics.sample import Sample

ECE_BINS = 10
KDE_BANDWIDTH = 0.05
KERNEL_WIDTH = 0.2
_KNOTS = np.linspace(0, 1, 101)
"""A score is shared between the two nearest. That misplaces either kernel by at most an eighth of
(spacing / width) squared of its peak: 0.5% for the smoothed ECE, and 0.03% for the kernel error."""


def mean_loss(metric: str, sample: Sample, resampling: Resampling, stream: int) -> Floats:
    """The Brier score, its root, or the log loss."""
    losses = _log_losses(sample) if metric == "nll" else _squared_errors(sample)
    cases, one_group = sample.cases, np.zeros(len(losses), dtype=int)
    best, worst = _imaginary(sample, resampling, stream).T
    total = resampling.totals(cases, one_group, 1, losses)[:, 0]
    weight = resampling.totals(cases, one_group, 1)[:, 0]
    mean = (total + worst * max(1.0, losses.max())) / (weight + best + worst)
    return np.asarray(np.sqrt(mean) if metric == "root_brier" else mean)


def calibration_error(
    metric: str, sample: Sample, resampling: Resampling, stream: int
) -> tuple[Floats, float]:
    """The draws, and the lower limit that replaces theirs."""
    gather, length = ERRORS[metric]
    imaginary = _imaginary(sample, resampling, stream)
    weight = resampling.totals(sample.cases, np.zeros_like(sample.cases), 1)[:, 0]
    weight = weight + imaginary.sum(axis=1)
    values, noise = [], []
    for scores, outcome in _forecasts(sample, each_class=metric == "classwise_ece"):
        gaps, ends = gather(resampling, sample, scores, outcome - scores)
        # The imaginary patients are sure of themselves and wrong, one at each end of the scale.
        gaps += ends.T @ (imaginary * [1, -1]).T
        gaps /= weight
        values.append(length(gaps))
        gaps -= gaps[:, [0]]
        noise.append(length(gaps)[1:])
    errors = np.mean(values, axis=0)
    # Noise only ever adds to a length, so the draws never reach down to the truth. The true value
    # is within the length of the gaps' error of the measured one.
    error = np.quantile(np.mean(noise, axis=0), 1 - resampling.tail(sample.cases))
    return errors, max(0.0, float(errors[0] - error))


def _imaginary(sample: Sample, resampling: Resampling, stream: int) -> Floats:
    size = resampling.images_per_patient(sample.cases)
    return size * resampling.imaginary(np.full(2, 0.25), stream)


def _squared_errors(sample: Sample) -> Floats:
    truth, scores = sample.truth, sample.scores
    if scores.ndim == 1:
        return (scores - truth) ** 2
    return np.asarray(((scores - np.eye(scores.shape[1])[truth]) ** 2).sum(axis=1))


def _log_losses(sample: Sample) -> Floats:
    truth, scores = sample.truth, sample.scores
    if scores.ndim == 1:
        scores = np.stack([1 - scores, scores], axis=1)
    given = scores[np.arange(len(truth)), truth]
    return np.asarray(-np.log(np.maximum(given, np.finfo(float).eps)))


def _forecasts(sample: Sample, *, each_class: bool) -> list[tuple[Floats, Booleans]]:
    """Scores, each with whether what it speaks for came true."""
    if sample.scores.ndim == 1:
        return [(sample.scores, sample.truth == 1)]
    if each_class:
        return [(scores, sample.truth == each) for each, scores in enumerate(sample.scores.T)]
    return [(sample.scores.max(axis=1), sample.truth == sample.called)]


Gathered = tuple[Floats, Floats]
"""The gaps, places x draws; and what a gap of 1 at a score of 0, and of 1, adds at each place."""


def _in_bins(resampling: Resampling, sample: Sample, scores: Floats, gaps: Floats) -> Gathered:
    bins = np.minimum((scores * ECE_BINS).astype(int), ECE_BINS - 1)
    return resampling.totals(sample.cases, bins, ECE_BINS, gaps).T, np.eye(ECE_BINS)[[0, -1]]


def _through(
    kernel: Callable[[], Floats],
) -> Callable[[Resampling, Sample, Floats, Floats], Gathered]:
    def gather(resampling: Resampling, sample: Sample, scores: Floats, gaps: Floats) -> Gathered:
        place = scores * (len(_KNOTS) - 1)
        below = np.minimum(place.astype(int), len(_KNOTS) - 2)
        shared = np.r_[gaps * (below + 1 - place), gaps * (place - below)]
        cases, knots = np.tile(sample.cases, 2), np.r_[below, below + 1]
        at_knots = resampling.totals(cases, knots, len(_KNOTS), shared)
        return kernel().T @ at_knots.T, kernel()[[0, -1]]

    return gather


@cache
def _smoothing() -> Floats:
    """Knots x places: a Gaussian, reflected at 0 and 1 so that no case loses any weight."""
    places = (np.arange(50) + 0.5) / 50
    images = (_KNOTS, -_KNOTS, 2 - _KNOTS)
    kernel = np.sum([_gaussian(at[:, None] - places, KDE_BANDWIDTH) for at in images], axis=0)
    return np.asarray(kernel / kernel.sum(axis=1, keepdims=True))


@cache
def _features() -> Floats:
    """Knots x features, whose inner products give the Gaussian kernel to within 1e-6."""
    sizes, directions = np.linalg.eigh(_gaussian(_KNOTS[:, None] - _KNOTS, KERNEL_WIDTH))
    return np.asarray(directions[:, sizes > 1e-6] * np.sqrt(sizes[sizes > 1e-6]))


def _gaussian(distances: Floats, width: float) -> Floats:
    return np.exp(-0.5 * (distances / width) ** 2)


def _absolute_sum(gaps: Floats) -> Floats:
    return np.asarray(np.abs(gaps).sum(axis=0))


def _root_of_squares(gaps: Floats) -> Floats:
    return np.asarray(np.linalg.norm(gaps, axis=0))


ERRORS = {
    "ece": (_in_bins, _absolute_sum),
    "classwise_ece": (_in_bins, _absolute_sum),
    "kde_ece": (_through(_smoothing), _absolute_sum),
    "kernel_calibration_error": (_through(_features), _root_of_squares),
}
