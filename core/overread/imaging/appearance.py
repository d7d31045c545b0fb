"""Fixed features of how an image looks, which need neither a network nor a download."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from overread.domain.picture import Picture
from overread.domain.record import Floats

_SIDE = 128
_QUANTILES = (0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
_DIRECTIONS = 8
_BANDS = np.geomspace(2, _SIDE / 2, 11)
# A quarter of an 8-bit grey level: less than that is rounding.
_FAINTEST = 1e-3


def appearance(picture: Picture) -> tuple[Floats, ...]:
    """Brightness and colour, layout, texture, edge directions, spectrum and grain."""
    shown = picture.displayed()
    grey = shown.mean(axis=2) if picture.colour else shown
    small = _resized(grey)
    colour = [(shown[..., at] - grey).mean() if picture.colour else 0 for at in range(3)]
    return (
        np.r_[np.quantile(small, _QUANTILES), small.std(), colour],
        (_blocks(small, 8).ravel() - small.mean()) / (small.std() + _FAINTEST),
        _texture(small),
        _directions(small),
        np.r_[_spectrum(small), _grain(grey)],
    )


def averaged(slices: Iterable[tuple[Floats, ...]]) -> tuple[Floats, ...]:
    return tuple(np.mean(group, axis=0) for group in zip(*slices, strict=True))


def _resized(grey: Floats) -> Floats:
    image = Image.fromarray(np.ascontiguousarray(grey, np.float32))
    return np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float64)


def _blocks(image: Floats, across: int) -> Floats:
    side = len(image) // across
    return np.asarray(image.reshape(across, side, across, side).mean(axis=(1, 3)))


def _texture(image: Floats) -> Floats:
    """How much detail each of 16 regions has, at three scales."""
    scales = []
    for _ in range(3):
        coarser = _blocks(image, len(image) // 2)
        detail = np.abs(image - coarser.repeat(2, axis=0).repeat(2, axis=1))
        scales.append(np.log(_blocks(detail, 4) + _FAINTEST).ravel())
        image = coarser
    return np.concatenate(scales)


def _directions(image: Floats) -> Floats:
    """In each quarter, the share of its edges that face each way."""
    down, across = np.gradient(_blocks(image, _SIDE // 2))
    way = np.rint(np.arctan2(down, across) / (2 * np.pi) * _DIRECTIONS).astype(int) % _DIRECTIONS
    strength = np.hypot(down, across)
    sums = np.array([_blocks(strength * (way == at), 2).ravel() for at in range(_DIRECTIONS)])
    return np.asarray(np.sqrt(sums / (sums.sum(axis=0) + _FAINTEST)).ravel())


def _spectrum(image: Floats) -> Floats:
    taper = np.outer(*[np.hanning(_SIDE)] * 2)
    amplitude = np.abs(np.fft.rfft2((image - image.mean()) * taper)) / _SIDE
    radius = _SIDE * np.hypot(*np.meshgrid(np.fft.rfftfreq(_SIDE), np.fft.fftfreq(_SIDE)))
    totals, counts = (np.histogram(radius, _BANDS, weights=at)[0] for at in (amplitude, None))
    return np.asarray(np.log(totals / counts + _FAINTEST / 10))


def _grain(grey: Floats) -> Floats:
    """Noise and sharpness at the image's own resolution, which resizing would average away."""
    rows, columns = grey.shape
    middle = grey[rows // 4 : rows - rows // 4, columns // 4 : columns - columns // 4]
    steps = np.abs(np.diff(middle.ravel(), 2)) if middle.size > 2 else np.zeros(1)
    return np.log(np.array([steps.mean(), np.quantile(steps, 0.9)]) + _FAINTEST)
