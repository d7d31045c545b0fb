"""Plain facts of how an image looks, from which no disease should be told."""

from dataclasses import replace

import numpy as np
from PIL import Image

from overread.domain.picture import Picture
from overread.domain.record import Floats
from overread.domain.traits import FINGERPRINT, GRID, ZONES

_SAMPLED = 256
_SIDE = 64
_EDGE = 3
_FLAT = 0.03
_FAINTEST = 0.004
_FAINTEST_MARK = 0.12
_LEAST_DETAILED = 0.25
_ZONE_STARTS = np.linspace(0, _SIDE, GRID, endpoint=False).round().astype(int)
_ZONE_INDEX = tuple(np.array(ZONES).T)


def _smoothing(sigma: float) -> Floats:
    weights = np.exp(-0.5 * (np.subtract.outer(*[np.arange(_SIDE)] * 2) / sigma) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


_NEAR, _WIDE = _smoothing(1.2), _smoothing(2.5)
_COSINES = np.cos(np.pi * np.outer(np.arange(_SIDE), np.arange(_SIDE) + 0.5) / _SIDE).astype("f4")
# Waves that are too fine to be shared by two chests, and coarse enough to survive compression.
_WAVES = np.argsort(np.hypot(*np.indices((_SIDE, _SIDE))), axis=None, kind="stable")[100::3][
    : FINGERPRINT.stop - FINGERPRINT.start
]


def image_traits(picture: Picture) -> Floats:
    """Laid out as `domain.traits` says."""
    down, across = (max(1, side // _SAMPLED) for side in picture.values.shape[:2])
    sampled = picture.values[down // 2 :: down, across // 2 :: across]
    shown = replace(picture, values=sampled).displayed()
    colour = 0.0
    if picture.colour:
        colour = float(shown[..., 0].mean() - shown[..., 2].mean())
        shown = shown @ np.full(3, 1 / 3, np.float32)
    grey = Image.fromarray(np.ascontiguousarray(shown, np.float32))
    small = np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    sides = np.array([small, small[::-1], small.T, small.T[::-1]])
    return np.concatenate(
        [
            [small.mean(), small.std(), colour],
            np.cumprod(np.ptp(sides[:, : _SIDE // 2], axis=2) < _FLAT, axis=1).sum(axis=1) / _SIDE,
            sides[:, :_EDGE].mean(axis=(1, 2)),
            _marks(small),
            _fingerprint(small),
        ],
        dtype=np.float32,
    )


def _marks(image: Floats) -> Floats:
    """By how much each zone's sharpest small object stands out, beyond the usual zone's."""
    peaks = np.maximum(_bright_peaks(image), _bright_peaks(-image))
    excess = peaks - np.sort(peaks)[len(ZONES) // 2]
    return np.where(excess >= _FAINTEST_MARK, excess, 0)


def _bright_peaks(image: Floats) -> Floats:
    opened = -_least_nearby(-_least_nearby(image))
    # What is burned in has a sharp outline, where a bone or a shoulder fades.
    rises = np.zeros_like(image)
    rises[1:, 1:] = image[1:, 1:] - np.minimum(image[:-1, 1:], image[1:, :-1])
    falls = image[:-1, :-1] - np.minimum(image[1:, :-1], image[:-1, 1:])
    rises[:-1, :-1] = np.maximum(rises[:-1, :-1], falls)
    peaks = np.maximum.reduceat(np.minimum(image - opened, rises), _ZONE_STARTS, axis=0)
    return np.asarray(np.maximum.reduceat(peaks, _ZONE_STARTS, axis=1)[_ZONE_INDEX])


def _least_nearby(image: Floats) -> Floats:
    """Within seven pixels each way."""
    least = image.copy()
    for _ in range(2):
        for step in (1, 2, 4):
            before = least.copy()
            np.minimum(least[step:], before[:-step], out=least[step:])
            np.minimum(least[:-step], before[step:], out=least[:-step])
        least = least.T.copy()
    return least


def _fingerprint(image: Floats) -> Floats:
    """Fine detail at an even contrast, which a new window or size leaves as it was."""
    detail = image - _NEAR @ image @ _NEAR.T
    strength = np.sqrt(_WIDE @ detail**2 @ _WIDE.T)
    if (np.abs(detail) > _FAINTEST / 2).mean() < _LEAST_DETAILED:
        return np.zeros(len(_WAVES))
    waves = (_COSINES @ (detail / (strength + _FAINTEST)) @ _COSINES.T).ravel()[_WAVES]
    return np.asarray(waves / max(float(np.linalg.norm(waves)), 1e-12))
