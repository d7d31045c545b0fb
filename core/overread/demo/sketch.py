"""Shapes and textures for the small phantoms. The frame runs from -1 to 1, with y downward."""

import numpy as np
from scipy import ndimage

from overread.domain.record import Floats

SIDE = 224
PIXEL = 2 / SIDE
Y, X = (np.indices((SIDE, SIDE)) + 0.5) * PIXEL - 1


def radius(
    centre: tuple[float, float], radii: tuple[float, float], turn: float = 0, x: Floats = X
) -> Floats:
    """1 on the ellipse. Give `x` as abs(X) for a mirrored pair."""
    across, down = x - centre[0], Y - centre[1]
    cos, sin = np.cos(turn), np.sin(turn)
    along, beside = across * cos + down * sin, down * cos - across * sin
    return np.asarray(np.hypot(along / radii[0], beside / radii[1]))


def below(values: Floats, limit: float, softness: float) -> Floats:
    """1 well below the limit, and 0 well above it."""
    return np.asarray(0.5 - 0.5 * np.tanh((values - limit) / softness))


def texture(rng: np.random.Generator, *grain: float, shape: tuple[int, ...] = X.shape) -> Floats:
    """With an SD of 1. The grain is in pixels, for all axes or for each."""
    sigma = np.broadcast_to(grain, len(shape))
    smooth = ndimage.gaussian_filter(rng.normal(size=shape), sigma, mode="wrap")
    return np.asarray(smooth / smooth.std())


def painted(picture: Floats, cover: Floats, value: float | Floats) -> Floats:
    return picture + cover * (value - picture)
