"""A figure between 0 and 1, its limits, and the difference between two of them.

A share is hits over hits and misses. Each of the two totals is taken as a gamma variable with the
variance that patients and weights give it, plus part of an imaginary study of the greatest weight,
so that finding no error never reads as certainty. For unweighted, independent studies the limits
are those of Jeffreys, or with `exact` those of Clopper and Pearson.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, ndtr, ndtri

from overread.domain.audit import Estimate
from overread.domain.record import Floats, Integers

Z_95 = float(ndtri(0.975))
_Z_POWER = float(ndtri(0.8))
_FARTHEST_Z = 8.0
_MOST_CORRELATION = 0.99
_FALLS_TRIED = 1000

Pair = tuple[float, float]
"""For the hits, then the misses, as shares of their sum."""


@dataclass(frozen=True, eq=False)
class Share:
    value: float
    variance: float
    spreads: Pair
    """The variances of the two totals, were the studies drawn independently."""
    steps: Pair
    """What one more patient could add to each total."""
    patients: Integers
    influence: Floats
    """How far each of the patients moves the value."""
    n: int
    counted_patients: Integers
    """Those in the denominator."""
    exact: bool

    @cached_property
    def _variances(self) -> Pair:
        hit, miss = self.value, 1 - self.value
        plain = miss**2 * self.spreads[0] + hit**2 * self.spreads[1]
        if min(hit, miss) < 1e-12:
            return hit * self.steps[0], miss * self.steps[1]
        return self.spreads[0] * self.variance / plain, self.spreads[1] * self.variance / plain

    def limit(self, z: float, *, exact: bool = False) -> float:
        """The upper limit for a positive z, and the lower for a negative one."""
        imaginary = (float(z > 0), float(z < 0)) if exact else (0.5, 0.5)
        shapes, scales = [], []
        for total, variance, step, part in zip(
            (self.value, 1 - self.value), self._variances, self.steps, imaginary, strict=True
        ):
            mean, spread = total + part * step, max(variance + part * step**2, 1e-18)
            if mean < 1e-12:
                return self.value
            shapes.append(mean**2 / spread)
            scales.append(spread / mean)
        quantile = float(betaincinv(*shapes, ndtr(z)))
        found = quantile * scales[0] / (quantile * scales[0] + (1 - quantile) * scales[1])
        return max(found, self.value) if z > 0 else min(found, self.value)

    def estimate(self) -> Estimate:
        low, high = (self.limit(z, exact=self.exact) for z in (-Z_95, Z_95))
        patients = len(self.counted_patients)
        return Estimate(value=self.value, low=low, high=high, n=self.n, patients=patients)

    @property
    def doubt(self) -> float:
        """The standard error, with the imaginary studies."""
        unseen = ((1 - self.value) * self.steps[0]) ** 2 + (self.value * self.steps[1]) ** 2
        return math.sqrt(self.variance + unseen / 2)

    def variances_at(self, values: Floats) -> Floats:
        """Had the same design found other values."""
        hit = np.append(values, self.value)
        plain = hit * (1 - hit) * ((1 - hit) * self.steps[0] + hit * self.steps[1])
        unseen = self.doubt**2 - self.variance
        return np.asarray(plain[:-1] * self.doubt**2 / (plain[-1] + unseen))


def mean_of(shares: Sequence[Share], weights: Floats) -> Share:
    """A patient's studies count together across the findings too."""
    parts = weights / weights.sum()
    patients, place = np.unique(np.concatenate([at.patients for at in shares]), return_inverse=True)
    pulls = [part * share.influence for part, share in zip(parts, shares, strict=True)]
    influence = np.bincount(place, np.concatenate(pulls)).astype(float)
    apart = float(parts**2 @ [share.variance for share in shares])
    together = float(influence @ influence - sum(pull @ pull for pull in pulls))
    spreads = parts**2 @ np.array([share.spreads for share in shares])
    steps = (parts[:, None] * np.array([share.steps for share in shares])).max(axis=0)
    return Share(
        value=min(float(parts @ [share.value for share in shares]), 1.0),
        variance=apart + max(together, 0),
        spreads=(spreads[0], spreads[1]),
        steps=(steps[0], steps[1]),
        patients=patients,
        influence=influence,
        n=sum(share.n for share in shares),
        counted_patients=np.unique(np.concatenate([at.counted_patients for at in shares])),
        exact=any(share.exact for share in shares),
    )


@dataclass(frozen=True, eq=False)
class Difference:
    """Its limits are recovered from the limits of the two shares (MOVER)."""

    before: Share
    after: Share

    @cached_property
    def _correlation(self) -> float:
        """From the patients in both sets, as when two versions read the same studies."""
        _, here, there = np.intersect1d(
            self.before.patients, self.after.patients, assume_unique=True, return_indices=True
        )
        covariance = float(self.before.influence[here] @ self.after.influence[there])
        return min(covariance / (self.before.doubt * self.after.doubt), _MOST_CORRELATION)

    def limit(self, z: float) -> float:
        first = abs(self.after.limit(z) - self.after.value)
        second = abs(self.before.limit(-z) - self.before.value)
        reach = math.sqrt(first**2 + second**2 - 2 * self._correlation * first * second)
        return self.after.value - self.before.value + math.copysign(reach, z)

    def estimate(self) -> Estimate:
        return Estimate(
            value=self.after.value - self.before.value,
            low=self.limit(-Z_95),
            high=self.limit(Z_95),
            n=self.before.n + self.after.n,
            patients=len(np.union1d(self.before.counted_patients, self.after.counted_patients)),
        )

    def detectable_fall(self, level: float) -> float | None:
        """From the reference's value, with 80% power. It takes no credit for paired studies."""
        falls = np.linspace(0, self.before.value, _FALLS_TRIED)[1:]
        errors = np.sqrt(self.before.doubt**2 + self.after.variances_at(self.before.value - falls))
        shown = falls[falls > (_Z_POWER - ndtri(level)) * errors]
        return float(shown[0]) if len(shown) else None

    def p_of_fall(self) -> float:
        """One-sided: the level at which a limit just reaches zero."""
        if self.limit(_FARTHEST_Z) <= 0:
            return float(ndtr(-_FARTHEST_Z))
        if self.limit(-_FARTHEST_Z) >= 0:
            return 1.0
        if self.after.value == self.before.value:
            return 0.5
        return float(ndtr(-brentq(self.limit, -_FARTHEST_Z, _FARTHEST_Z, xtol=1e-4)))
