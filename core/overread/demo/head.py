"""A generated slab of a head, as CT and as T1-weighted MR. Slices are 1 mm apart."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from overread.demo.sketch import SIDE, X, Y, below, painted, radius, texture
from overread.domain.record import Floats

SLICES = 13
_MM_IN_HALF_A_FRAME = 110
_HEIGHT_MM = (np.arange(SLICES) - SLICES // 2)[:, None, None]


class _Tissue(NamedTuple):
    hounsfield: float
    t1_signal: float


_AIR, _SKIN, _FAT = _Tissue(-1000, 0), _Tissue(45, 0.45), _Tissue(-60, 0.95)
_BONE, _MARROW = _Tissue(1200, 0.04), _Tissue(600, 0.4)
_FLUID, _BLOOD = _Tissue(6, 0.1), _Tissue(72, 0.85)
_GREY, _WHITE, _NUCLEI = _Tissue(39, 0.43), _Tissue(28, 0.68), _Tissue(36, 0.54)


def head_ct() -> Floats:
    """Slices x rows x columns, in Hounsfield units, with a bleed 5 mm across."""
    values = _filled("hounsfield")
    return values + 3.5 * texture(np.random.default_rng(1), 0, 0.55, 0.55, shape=values.shape)


def head_mr() -> Floats:
    """Slices x rows x columns, in 0-1."""
    values = _filled("t1_signal")
    real, imaginary = np.random.default_rng(2).normal(0, 0.008, (2, *values.shape))
    return np.asarray(np.hypot(values + real, imaginary))


def _filled(quantity: str) -> Floats:
    values = np.full((SLICES, SIDE, SIDE), float(getattr(_AIR, quantity)))
    for cover, tissue in _layers():
        values = painted(values, cover, getattr(tissue, quantity))
    return values


def _layers() -> Iterator[tuple[Floats, _Tissue]]:
    """From the outside in."""
    outward = radius((0, 0), (0.71, 0.88), x=X * (1 - 0.07 * Y))
    depth = (1 - outward) * 85 - 0.15 * _HEIGHT_MM
    shells = ((0, _SKIN), (3, _FAT), (5.5, _BONE), (7.5, _MARROW), (9, _BONE), (11, _FLUID))
    for beneath_mm, tissue in shells:
        yield below(-depth, -beneath_mm, 0.4), tissue
    inside = _from_the_surface(depth - 12, outward)
    yield below(-inside, -0.4, 0.5), _GREY
    yield below(-inside, -3.6, 0.8), _WHITE
    swell = 0.03 * _HEIGHT_MM
    deep = (
        ((0.1, 0.12), (0.085, 0.14), -0.2, _NUCLEI),
        ((0.24, -0.05), (0.055, 0.16), -0.25, _NUCLEI),
        ((0.14, -0.21), (0.045, 0.08), 0.2, _NUCLEI),
        ((0.075, -0.24), (0.035, 0.13), 0.45, _FLUID),
        ((0.2, 0.33), (0.04, 0.12), -0.45, _FLUID),
        ((0, 0.06), (0.014, 0.12), 0, _FLUID),
    )
    for centre, radii, turn, tissue in deep:
        yield below(radius(centre, radii, turn, np.abs(X)) - swell, 1, 0.12), tissue
    across_mm = radius((-0.3, 0.2), (1, 1)) * _MM_IN_HALF_A_FRAME
    yield below(np.hypot(across_mm, _HEIGHT_MM), 2.5, 0.4), _BLOOD


def _from_the_surface(depth: Floats, outward: Floats) -> Floats:
    """Millimetres to the brain's folded surface. Sulci are where a random field changes sign."""
    field = texture(np.random.default_rng(0), 5, 4.5, 4.5, shape=depth.shape)
    # Drawn out along the radius, so that sulci run inward.
    stretch = 0.85 / np.maximum(outward, 0.2) ** 0.65
    at = [(axis * stretch + 1) * SIDE / 2 for axis in (Y, X)]
    field = np.stack([ndimage.map_coordinates(each, at, order=3, mode="wrap") for each in field])
    to_sulcus = np.abs(field) / (np.linalg.norm(np.gradient(field), axis=0) + 0.02)
    to_sulcus = np.hypot(to_sulcus, np.maximum(depth - 15, 0))
    to_midline = np.hypot(X, np.maximum(0.44 - np.abs(Y), 0)) * _MM_IN_HALF_A_FRAME - 0.4
    return np.asarray(np.minimum(np.minimum(depth, to_midline), to_sulcus))
