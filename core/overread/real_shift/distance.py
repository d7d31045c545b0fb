"""How far apart two sets of patients are, beyond what drawing them by chance accounts for."""

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.real_shift import RESAMPLES
from overread.domain.record import Floats
from overread.metrics.resampling import Resampling
from overread.real_shift.features import Features
from overread.real_shift.space import ASPECTS, Scale, joined

_TINY = 1e-9


class Weights:
    """Of each side's patients: row 0 is the sample itself, and the other rows are the draws."""

    def __init__(self, one: int, other: int, seed: int) -> None:
        everyone = np.arange(one + other)
        drawn = Resampling(everyone, seed, RESAMPLES).totals(everyone, everyone, len(everyone))
        self._sides = [side / side.sum(axis=1, keepdims=True) for side in np.hsplit(drawn, [one])]
        self.patients = one + other

    def distances(self, one: Floats, other: Floats) -> Floats:
        """The squared distance between the means. No patient is paired with themselves, so it is
        zero on average between samples of one population, however small."""
        first, second = self._sides
        across = ((first @ (one @ other.T)) * second).sum(axis=1)
        return np.asarray(_within(one, first) + _within(other, second) - 2 * across)

    def share(self, part: Floats, whole: Floats) -> Estimate:
        """A draw without any difference has nothing explained."""
        n = self.patients
        if whole[0] <= _TINY:
            why = "the patients kept for the check show no difference"
            return Estimate(n=n, patients=n, not_estimable=why)
        shares = np.where(whole > _TINY, part / np.maximum(whole, _TINY), 0).clip(0, 1)
        value, (low, high) = float(shares[0]), np.quantile(shares[1:], [0.025, 0.975])
        return Estimate(value=value, low=min(low, value), high=max(high, value), n=n, patients=n)


def _within(points: Floats, weights: Floats) -> Floats:
    products = points @ points.T
    np.fill_diagonal(products, 0)
    return np.asarray(((weights @ products) * weights).sum(axis=1) / (1 - (weights**2).sum(axis=1)))


def chance_of_difference(one: Features, other: Features, seed: int) -> dict[str, float]:
    """For each aspect, a permutation p-value that allows for all of them being tested."""
    both, size = joined(one, other), len(one[ASPECTS[0]])
    scaled = Scale(both)(both)
    rest = len(both[ASPECTS[0]]) - size
    contrast = np.r_[np.full(size, 1 / size), np.full(rest, -1 / rest)]
    deals = np.random.default_rng([seed, 2]).permuted(np.tile(contrast, (RESAMPLES, 1)), axis=1)
    deals[0] = contrast
    gaps = np.array([((deals @ scaled[name]) ** 2).sum(axis=1) for name in ASPECTS])
    unusual = (gaps - gaps.mean(axis=1, keepdims=True)) / (gaps.std(axis=1, keepdims=True) + _TINY)
    beaten = unusual.max(axis=0) >= unusual[:, :1] - 1e-6
    return dict(zip(ASPECTS, beaten.mean(axis=1).tolist(), strict=True))
