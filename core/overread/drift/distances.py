"""How far images lie from one another. A patient's images are never compared with their own."""

from collections.abc import Sequence

import numpy as np

from overread.domain.record import Floats
from overread.drift.sides import Sides

_NEIGHBOURS = 5
_TINY = 1e-6


def standardised(groups: Sequence[Floats]) -> Floats:
    """By both sides together, so that the scale does not depend on which is which."""
    scaled = []
    for group in groups:
        spread = group.std(axis=0)
        # A feature that hardly ever moves must not be blown up to match the others.
        spread = np.maximum(spread, 0.5 * spread.mean()) + _TINY
        scaled.append((group - group.mean(axis=0)) / spread / np.sqrt(group.shape[1]))
    return np.hstack(scaled).astype(np.float32)


class Distances:
    def __init__(self, features: Floats, sides: Sides) -> None:
        self._sides = sides
        lengths = (features**2).sum(axis=1)
        self._squared = np.maximum(lengths[:, None] + lengths - 2 * features @ features.T, 0)
        self._others = sides.patients[:, None] != sides.patients
        self._scale = float(self._squared.mean())
        self.all_alike = self._scale < _TINY

    def to_reference(self) -> Floats:
        """For every image, reference ones too: the mean over its nearest reference images."""
        reference = ~self._sides.current
        squared = np.where(self._others[:, reference], self._squared[:, reference], np.inf)
        nearest = np.partition(squared, _NEIGHBOURS - 1, axis=1)[:, :_NEIGHBOURS]
        return np.asarray(np.sqrt(nearest).mean(axis=1), float)

    def discrepancy(self) -> tuple[Floats, Floats]:
        """Each deal's maximum mean discrepancy, and how like the current side each image is."""
        sides = self._sides
        kernel = np.exp(self._squared / -self._scale)
        means = kernel.mean(axis=0)
        kernel += means.mean() - means - means[:, None]
        kernel *= self._others
        sizes = sides.by_block(np.ones(len(kernel), bool))
        now = (sides.deals @ sizes)[:, None]
        contrast = sides.deals / now - (1 - sides.deals) / (len(kernel) - now)
        between_blocks = sides.by_block(sides.by_block(kernel).T)
        statistics = ((contrast @ between_blocks) * contrast).sum(axis=1)
        toward = [
            kernel[:, side].sum(axis=1) / np.maximum(self._others[:, side].sum(axis=1), 1)
            for side in (~sides.current, sides.current)
        ]
        return statistics, toward[1] - toward[0]
