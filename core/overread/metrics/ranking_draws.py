"""AUROC and average precision on every draw, in one sweep from the highest score to the lowest.

The sweep holds a few steps at a time, so it stays in the processor's cache and its memory does not
grow with the number of cases.
"""

from collections.abc import Iterator

import numpy as np

from overread.domain.record import Floats
from overread.metrics.resampling import Resampling
from overread.metrics.sample import Sample

_STEPS_AT_ONCE = 32


def auroc(sample: Sample, resampling: Resampling, imaginary: Floats) -> Floats:
    """`imaginary` is draws x class x (below everyone, above everyone)."""
    found, negatives, won = np.zeros((3, len(imaginary)))
    for negative, positive in _sweep(sample, resampling, imaginary, join_positives=True):
        won += negative * (found + 0.5 * positive)
        found += positive
        negatives += negative
    pairs = found * negatives
    return np.asarray(won / np.where(pairs > 0, pairs, np.nan))


def average_precision(sample: Sample, resampling: Resampling, imaginary: Floats) -> Floats:
    found, total, share = np.zeros((3, len(imaginary)))
    negatives = np.full(len(imaginary), tiny := 1e-300)
    for negative, positive in _sweep(sample, resampling, imaginary, join_positives=False):
        found += positive
        negatives += negative
        # In place, as there is a step for every positive.
        np.divide(found, np.add(found, negatives, out=share), out=share)
        total += np.multiply(share, positive, out=share)
    return np.asarray(total / np.where((found > 0) & (negatives > tiny), found, np.nan))


def _sweep(
    sample: Sample, resampling: Resampling, imaginary: Floats, *, join_positives: bool
) -> Iterator[Floats]:
    """The weights of the negatives and of the positives at each step."""
    order = np.argsort(-sample.scores, kind="stable")
    cases, truth, scores = sample.cases[order], sample.truth[order], sample.scores[order]
    starts = np.flatnonzero(np.r_[True, scores[1:] != scores[:-1]])
    any_positive, all_positive = (at.reduceat(truth, starts) for at in (np.maximum, np.minimum))
    if join_positives:
        # AUROC cannot tell apart neighbours of one class.
        ends = (any_positive != all_positive)[:-1] | (np.diff(any_positive + all_positive) != 0)
    else:
        # Precision is read only where there is a positive, so negatives join the next one down.
        ends = any_positive[:-1] > 0
    steps = np.repeat(np.r_[0, ends.cumsum()], np.diff(np.r_[starts, len(scores)]))
    yield imaginary[:, :, 1].T
    for first in range(0, steps[-1] + 1, _STEPS_AT_ONCE):
        size = min(_STEPS_AT_ONCE, steps[-1] + 1 - first)
        rows = slice(*np.searchsorted(steps, [first, first + size]))
        groups = 2 * (steps[rows] - first) + truth[rows]
        yield from resampling.totals(cases[rows], groups, 2 * size).T.reshape(size, 2, -1)
    yield imaginary[:, :, 0].T
