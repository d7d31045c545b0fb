"""A Bayesian bootstrap over patients.

Each draw gives every patient a random weight, which all of their images share. A plain bootstrap
collapses to a point when a sample has no errors, so each draw also holds a fraction of an
imaginary patient for every outcome. For a proportion over independent cases, the result is the
Jeffreys interval.
"""

import copy

import numpy as np
from scipy import sparse

from overread.domain.record import Floats, Integers

_TAIL = 0.025
# A sample that stops when it looks decisive leans that way, which a wider interval allows for.
_TAIL_AFTER_STOPPING = 0.01


class Resampling:
    """Row 0 of every result is the sample itself, and the other rows are the draws.

    `most_weights` bounds the memory. Beyond it, patients are dealt at random into that many
    groups, which are as independent as patients are, and a group shares a weight.
    """

    def __init__(
        self, patients: Integers, seed: int, resamples: int, most_weights: int | None = None
    ) -> None:
        self.patients: Integers = np.unique(patients, return_inverse=True)[1]
        self._seed = seed
        generator = np.random.default_rng([seed, 0])
        weights, self._weight_of_case = self.patients.max() + 1, self.patients
        if most_weights and weights > most_weights:
            self._weight_of_case = (generator.permutation(weights) % most_weights)[self.patients]
            weights = most_weights
        self._weights = generator.standard_exponential((weights, resamples + 1))
        self._weights[:, 0] = 1
        self._stands_for: Floats = np.ones(len(self.patients))
        self._imagined: dict[tuple[bytes, tuple[int, ...], int], Floats] = {}

    def sampled(self, stands_for: Floats) -> "Resampling":
        """The same draws, for a sample in which each case stands for that many."""
        view = copy.copy(self)
        view._stands_for = stands_for
        return view

    def tail(self, cases: Integers) -> float:
        """The share of the draws that an interval leaves out at each end."""
        return _TAIL_AFTER_STOPPING if (self._stands_for[cases] > 1).any() else _TAIL

    def totals(
        self, cases: Integers, groups: Integers, size: int, values: Floats | None = None
    ) -> Floats:
        """Draws x size: the weight of the cases in each group, or their weighted values."""
        amounts = self._stands_for[cases] * (1 if values is None else values)
        shape = (size, len(self._weights))
        members = sparse.csr_array((amounts, (groups, self._weight_of_case[cases])), shape)
        return np.asarray(members @ self._weights).T

    def imaginary(self, shares: Floats, stream: int) -> Floats:
        """Weights for imaginary patients, with the given means; none in the sample itself."""
        key = (shares.tobytes(), shares.shape, stream)
        if key not in self._imagined:
            generator = np.random.default_rng([self._seed, 1 + stream])
            weights = generator.gamma(shares, size=(self._weights.shape[1], *shares.shape))
            weights[0] = 0
            self._imagined[key] = weights
        return self._imagined[key].copy()

    def images_per_patient(self, cases: Integers) -> float:
        """As an image meets it, so that ten copies of every image narrow no interval."""
        sizes = np.bincount(self.patients[cases], self._stands_for[cases])
        return float((sizes**2).sum() / sizes.sum()) if len(cases) else 1.0

    def count_patients(self, cases: Integers) -> int:
        return int(np.count_nonzero(np.bincount(self.patients[cases])))
