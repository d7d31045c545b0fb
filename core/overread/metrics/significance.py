"""Whether a change is more than chance."""

from collections.abc import Sequence

import numpy as np

from overread.domain.record import Floats, Integers


def sign_flip_p_value(losses: Integers, patients: Integers) -> float:
    """The exact one-sided chance of a net loss this large, were each patient as likely to gain.

    A loss is 1 for a case that became wrong and -1 for one that became right. With one case a
    patient this is McNemar's exact test.
    """
    by_patient = np.bincount(patients, weights=losses).round().astype(int)
    chances = np.ones(1)
    for size, count in zip(*np.unique(np.abs(by_patient), return_counts=True), strict=True):
        if size:
            spaced = np.zeros(size * count + 1)
            spaced[::size] = _fair_coin(count)
            chances = np.convolve(chances, spaced)
    return min(1.0, float(chances[by_patient[by_patient > 0].sum() :].sum()))


def _fair_coin(tosses: int) -> Floats:
    """The chance of each number of heads. scipy.stats would take a second to import."""
    heads = np.arange(1, tosses + 1)
    ways = np.r_[0, np.cumsum(np.log((tosses - heads + 1) / heads))]
    return np.asarray(np.exp(ways - tosses * np.log(2)))


def holm(p_values: Sequence[float]) -> list[float]:
    return weighted_holm(p_values, [1] * len(p_values))


def weighted_holm(p_values: Sequence[float], weights: Sequence[float]) -> list[float]:
    ratios = np.divide(p_values, weights)
    order = np.argsort(ratios)
    remaining = np.asarray(weights, float)[order][::-1].cumsum()[::-1]
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(ratios[order] * remaining))
    return [float(value) for value in adjusted]
