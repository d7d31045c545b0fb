"""What a score says of the chance that the finding is there, with the doubt about that."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from overread.domain.record import Floats, Integers
from overread.domain.results import Results
from overread.metrics.resampling import Resampling

DRAWS = 1000
_BANDS = 40
_CERTAIN = 1e-6
_NEWTON_STEPS, _CLOSE_ENOUGH = 50, 1e-4
# On the slope for one standard deviation of the scores. It only keeps a perfect fit finite.
_SLOPE_PENALTY = 1 / 5**2
# Patients are resampled in this many lots at most, which bounds memory and leaves them whole.
_MOST_LOTS = 2000


@dataclass(frozen=True, eq=False)
class _Curve:
    centre: float
    spread: float
    limits: tuple[float, float]
    coefficients: Floats
    """Draws x (intercept, slope)."""

    def chances(self, positions: Floats) -> Floats:
        # Beyond the labelled scores nothing is known, so the curve is not followed there.
        scaled = (np.clip(positions, *self.limits) - self.centre) / self.spread
        return np.asarray(expit(self.coefficients[:, :1] + self.coefficients[:, 1:] * scaled))


@dataclass(frozen=True, eq=False)
class Calibration:
    """Without curves, the scores are taken at their word."""

    as_odds: bool = True
    curves: tuple[_Curve, ...] = ()
    """For unflagged and for flagged studies, so that labelling more of one does no harm."""
    kinship: float = 1.0
    """How alike the surprises in one patient's studies are. Unmeasured, the worst is assumed."""

    def banded(self, scores: Floats, flag: int) -> tuple[Integers, Floats]:
        """How many studies each band of scores has, and draws x bands of their chances."""
        band = _bands(scores)
        sizes = np.bincount(band)
        if not self.curves:
            return sizes, np.tile(np.bincount(band, scores) / sizes, (DRAWS + 1, 1))
        positions = np.bincount(band, _positions(scores, self.as_odds)) / sizes
        return sizes, self.curves[flag].chances(positions)


def fit(labelled: Results, truth: Integers, *, as_odds: bool) -> Calibration:
    """Logistic curves, refitted on each draw of a Bayesian bootstrap over patients."""
    patients = np.unique(labelled.patients(), return_inverse=True)[1]
    resampling = Resampling(patients % _MOST_LOTS, 0, DRAWS)
    positions, expected = _positions(labelled.score, as_odds), np.empty(len(labelled))
    curves = []
    for flag in (0, 1):
        rows = np.flatnonzero(labelled.flag == flag)
        own = positions[rows]
        centre, spread, band = float(own.mean()), float(own.std()) or 1.0, _bands(own)
        scaled = (np.bincount(band, own) / np.bincount(band) - centre) / spread
        totals = resampling.totals(rows, 2 * band + truth[rows], 2 * len(scaled))
        # Half a case each way at the typical score, so that no misses seen is not none possible.
        halves = resampling.imaginary(np.full(2, 0.5), flag)
        halves[0] = 0.5
        counts = np.hstack([totals, halves]).reshape(DRAWS + 1, -1, 2)
        coefficients = _logistic(np.append(scaled, 0), counts)
        curves.append(_Curve(centre, spread, (own.min(), own.max()), coefficients))
        expected[rows] = expit(coefficients[0, 0] + coefficients[0, 1] * (own - centre) / spread)
    return Calibration(as_odds, tuple(curves), _kinship(truth, expected, patients))


def _positions(scores: Floats, as_odds: bool) -> Floats:
    return np.asarray(logit(np.clip(scores, _CERTAIN, 1 - _CERTAIN))) if as_odds else scores


def _bands(values: Floats) -> Integers:
    """Equally full, and narrower at both ends, where few studies can hold most of the cases."""
    shares = np.sin(np.linspace(0, np.pi / 2, _BANDS)[1:-1]) ** 2
    return np.unique(np.searchsorted(np.quantile(values, shares), values), return_inverse=True)[1]


def _logistic(positions: Floats, counts: Floats) -> Floats:
    """`counts` is draws x positions x (without, with the finding). Every draw is fitted at once."""
    design = np.column_stack([np.ones_like(positions), positions])
    sizes, found = counts.sum(axis=2), counts[..., 1]
    penalty = np.diag([1e-6, _SLOPE_PENALTY])
    start = logit(np.clip(found.sum(axis=1) / sizes.sum(axis=1), _CERTAIN, 1 - _CERTAIN))
    coefficients = np.column_stack([start, np.zeros_like(start)])
    for _ in range(_NEWTON_STEPS):
        chance = expit(coefficients @ design.T)
        slope = (found - sizes * chance) @ design - coefficients @ penalty
        bend = (design.T * (sizes * chance * (1 - chance))[:, None]) @ design + penalty
        step = np.linalg.solve(bend, slope[..., None])[..., 0]
        coefficients += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        if np.abs(step).max() < _CLOSE_ENOUGH:
            break
    return coefficients


def _kinship(truth: Integers, expected: Floats, patients: Integers) -> float:
    def over_pairs(values: Floats) -> float:
        return float((np.bincount(patients, values) ** 2).sum() - (values**2).sum())

    if (np.bincount(patients) > 1).sum() < _BANDS:
        return 1.0
    possible = over_pairs(np.sqrt(expected * (1 - expected)))
    return float(np.clip(over_pairs(truth - expected) / possible, 0, 1))
