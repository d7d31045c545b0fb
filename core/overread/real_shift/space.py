"""One scale for all features, on which a distance says how different two sets of images look."""

from collections.abc import Collection

import numpy as np

from overread.domain.record import Floats
from overread.real_shift.features import Features

# In each aspect's own units: a spread below this is too small to see, and is not blown up.
_LEAST_SPREAD = {
    "tones": 0.02,
    "colour": 0.005,
    "layout": 0.1,
    "edges": 0.05,
    "margins": 0.05,
    "sharpness": 0.15,
    "grain": 0.15,
}
_MOST_SPREADS = 3.0
_WEIGHT_IF_ALIKE = 0.4
_RIDGE = 2.0
_IMAGES_FOR_AN_AXIS = 10
ASPECTS = tuple(_LEAST_SPREAD)


def joined(*parts: Features) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in ASPECTS}


class Scale:
    """By both sides together, so that it does not depend on which image is on which.

    Values are bounded: no single feature can outweigh the others, however far it moves.
    """

    def __init__(self, features: Features) -> None:
        self._centre = {name: features[name].mean(axis=0) for name in ASPECTS}
        self._spread = {
            name: np.hypot(features[name].std(axis=0), least)
            for name, least in _LEAST_SPREAD.items()
        }

    def __call__(self, features: Features) -> Features:
        scaled = {}
        for name in ASPECTS:
            spreads = (features[name] - self._centre[name]) / self._spread[name]
            scaled[name] = _MOST_SPREADS * np.tanh(spreads.astype(float) / _MOST_SPREADS)
        return scaled


class Space:
    """Scaled features, with the ways in which patients of one site differ anyway played down.

    This is a Mahalanobis distance with a ridge, along the main axes of those ways only.
    """

    def __init__(self, one: Features, other: Features, alike: Collection[str]) -> None:
        """Aspects in which the sides are `alike` count less, as they would add only chance."""
        self._scale = Scale(joined(one, other))
        self.aspect_of_axis = np.repeat(ASPECTS, [one[name].shape[1] for name in ASPECTS])
        self._weights = np.where(np.isin(self.aspect_of_axis, list(alike)), _WEIGHT_IF_ALIKE, 1)
        sides = [self._scaled(one), self._scaled(other)]
        within = np.concatenate([side - side.mean(axis=0) for side in sides])
        _, sizes, axes = np.linalg.svd(within / np.sqrt(len(within)), full_matrices=False)
        # Lesser axes belong to these patients, and not to their sites.
        main = max(1, len(within) // _IMAGES_FOR_AN_AXIS)
        self._axes = axes[:main]
        self._damping = 1 - np.sqrt((sizes[main] ** 2 + _RIDGE) / (sizes[:main] ** 2 + _RIDGE))

    def __call__(self, features: Features) -> Floats:
        scaled = self._scaled(features)
        return np.asarray(scaled - (scaled @ self._axes.T * self._damping) @ self._axes)

    def _scaled(self, features: Features) -> Floats:
        return np.asarray(np.hstack(list(self._scale(features).values())) * self._weights)
