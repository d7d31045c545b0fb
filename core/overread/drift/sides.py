"""Which images are reference and which current, and the same dealt again by patient."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from overread.domain.audit import Estimate
from overread.domain.record import Booleans, Floats, Integers
from overread.metrics.draws import Draws
from overread.metrics.estimates import estimate
from overread.metrics.resampling import Resampling

_RESAMPLES = 1000
_ROUNDING = 1e-6


class Sides:
    """A block is one patient's images on one side. Row 0 of `deals` is the sides as they are."""

    def __init__(self, patients: Sequence[str], current: Booleans, seed: int, deals: int) -> None:
        self.current = current
        self.patients: Integers = np.unique(patients, return_inverse=True)[1]
        keys, block = np.unique(2 * self.patients + current, return_inverse=True)
        ones = np.ones(len(block), np.float32)
        self._members = sparse.csr_array((ones, (block, np.arange(len(block)))))
        self.deals = _deals(keys, np.random.default_rng([seed, 1]), deals)
        self._resampling = Resampling(self.patients, seed, _RESAMPLES)

    def by_block(self, values: Floats | Booleans) -> Floats:
        return np.asarray(self._members @ values.astype(np.float32))

    def totals(self, values: Booleans) -> tuple[Floats, Floats]:
        """Deals x columns, for the reference and for the current side."""
        blocks = self.by_block(values)
        current = (self.deals @ blocks).astype(float)
        return blocks.sum(axis=0) - current, current

    def count_patients(self, images: Booleans) -> int:
        return len(np.unique(self.patients[images]))

    def share(self, hits: Booleans, among: Booleans) -> Estimate:
        cases = np.flatnonzero(among)
        totals = self._resampling.totals(cases, hits[cases].astype(int), 2)
        halves = np.full(2, 0.5)
        totals += self._resampling.imaginary(halves, 0) * self._resampling.images_per_patient(cases)
        draws = Draws(totals[:, 1] / totals.sum(axis=1), cases, "no image states it")
        return estimate(draws, self._resampling)


def p_value(statistics: Floats) -> float:
    """The share of deals, the true one included, that differ as much as it does."""
    return float((statistics >= statistics[0] - _ROUNDING * abs(statistics[0])).mean())


def _deals(keys: Integers, chance: np.random.Generator, count: int) -> Floats:
    patient, is_current = keys // 2, (keys % 2).astype(bool)
    on_both = np.bincount(patient)[patient] == 2
    deals = np.tile(is_current, (count + 1, 1))
    deals[1:, ~on_both] = chance.permuted(deals[1:, ~on_both], axis=1)
    # A patient who is on both sides stays on both: their two blocks can only change places.
    swapped = chance.random((count, on_both.sum() // 2)) < 0.5
    deals[1:, on_both] ^= swapped.repeat(2, axis=1)
    return deals.astype(np.float32)
