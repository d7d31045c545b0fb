"""Fixed features of a batch of images at the model's input size.

A search describes thousands of shifted images, so these are made to cost under a millisecond each.
They are taken at the size at which shifts act, because grain and sharpness do not survive resizing.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from overread.domain.record import Floats
from overread.shifts.tone import luminance

_SMALL = 56
_LAYOUT_CELLS, _EDGE_CELLS = 14, 7
_QUANTILES = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
_BANDS = 8
_JPEG_BLOCK = 8
# Less than half an 8-bit grey level is rounding.
_FAINTEST = 0.002

Features = dict[str, Floats]
"""By aspect of the image's look: images x features."""
FINE_ASPECTS = ("sharpness", "grain")


def describe(images: Tensor) -> Features:
    """Images are count x channels x rows x columns, in 0-1."""
    grey = luminance(images)
    small = functional.interpolate(grey, (_SMALL, _SMALL), mode="area")
    # Single pixels, since averages would hide noise and clipping.
    step = max(1, min(images.shape[2:]) // _SMALL)
    pixels = images[..., ::step, ::step].flatten(2)
    middle = _middle(grey[:, 0])
    aspects = {
        "tones": _tones(luminance(pixels)[:, 0]),
        "colour": _colour(pixels),
        "layout": _layout(small),
        "edges": _edges(small),
        "margins": _margins(small),
        "sharpness": _spectrum(middle),
        "grain": _grain(middle),
    }
    return {name: values.cpu().numpy() for name, values in aspects.items()}


def _middle(grey: Tensor) -> Tensor:
    """Clear of borders and labels, and still on JPEG's grid."""
    top, left = (side // 4 // _JPEG_BLOCK * _JPEG_BLOCK for side in grey.shape[1:])
    return grey[:, top : grey.shape[1] - top, left : grey.shape[2] - left].contiguous()


def _tones(pixels: Tensor) -> Tensor:
    ordered = np.sort(pixels.cpu().numpy())
    quantiles = ordered[:, (_QUANTILES * ordered.shape[1]).astype(int)]
    greys = (np.diff(np.rint(ordered * 255)) > 0).sum(axis=1) + 1
    span = (ordered[:, -1] - ordered[:, 0]) * 255 + 1
    summary = (
        ordered.mean(axis=1),
        ordered.std(axis=1),
        np.sqrt((ordered < 0.02).mean(axis=1)),
        np.sqrt((ordered > 0.98).mean(axis=1)),
        greys / span / 4,
    )
    return pixels.new_tensor(np.column_stack([*summary, quantiles]))


def _colour(pixels: Tensor) -> Tensor:
    """Each colour axis overall, in shadows and in highlights; its spread; and the saturation."""
    if pixels.shape[1] == 1:
        return pixels.new_zeros(len(pixels), 9)
    red, green, blue = pixels.unbind(1)
    axes, grey = torch.stack([red - green, blue - (red + green) / 2], 1), luminance(pixels)
    lighter = grey - grey.mean(2, keepdim=True)
    weights = (torch.ones_like(grey), (-lighter).relu() + _FAINTEST, lighter.relu() + _FAINTEST)
    means = [(axes * weight).sum(2) / weight.sum(2) for weight in weights]
    return torch.cat([*means, axes.std(2), axes.square().sum(1).sqrt().mean(1, keepdim=True)], 1)


def _layout(small: Tensor) -> Tensor:
    cells = functional.avg_pool2d(small, _SMALL // _LAYOUT_CELLS).flatten(1)
    return (cells - cells.mean(1, keepdim=True)) / (cells.std(1, keepdim=True) + _FAINTEST)


def _edges(small: Tensor) -> Tensor:
    """In each region: how much structure it has beside the others, and which way that runs."""
    down, across = torch.gradient(small, dim=(2, 3))
    strength = torch.hypot(down, across) + _FAINTEST
    ways = [(down**2 - across**2) / strength, 2 * down * across / strength]
    cells = functional.avg_pool2d(torch.cat([strength, *ways], 1), _SMALL // _EDGE_CELLS).flatten(2)
    amount = cells[:, 0].log()
    return torch.cat(
        [amount - amount.mean(1, keepdim=True), (cells[:, 1:] / cells[:, :1]).flatten(1)], 1
    )


def _margins(small: Tensor) -> Tensor:
    """At each depth from the frame: the share that is black, that is white, and that is flat."""
    image = small[:, 0]
    sides = torch.stack([image, image.flip(1), image.mT, image.mT.flip(1)], 1)[:, :, (0, 1, 3, 6)]
    marks = (sides < 0.02, sides > 0.98, sides.diff(dim=3).abs() < _FAINTEST)
    return torch.cat([mark.float().mean(dim=(1, 3)) for mark in marks], 1)


def _spectrum(grey: Tensor) -> Tensor:
    """Amplitude from coarse to fine, and the strongest stripes down and across the image."""
    taper, bands = (each.to(grey) for each in _spectrum_weights(*grey.shape[1:]))
    waves = torch.fft.rfft2((grey - grey.mean(dim=(1, 2), keepdim=True)) * taper, norm="ortho")
    power = waves.real**2 + waves.imag**2 + _FAINTEST**2 / 4
    rows, columns = power.shape[1:]
    stripes = (power[:, 0, columns // 4 :], power[:, rows // 8 : rows // 2, 0])
    peaks = torch.stack([each.amax(1) for each in stripes], 1)
    return torch.cat([power.flatten(1) @ bands, peaks], 1).log() / 2


@cache
def _spectrum_weights(rows: int, columns: int) -> tuple[Tensor, Tensor]:
    taper = torch.outer(torch.hann_window(rows), torch.hann_window(columns))
    cycles = torch.hypot(torch.fft.fftfreq(rows)[:, None], torch.fft.rfftfreq(columns)).flatten()
    limits = torch.tensor(np.geomspace(0.03, 0.7, _BANDS + 1))
    inside = (cycles[:, None] >= limits[:-1]) & (cycles[:, None] < limits[1:])
    # In a very small image, some bands hold no frequency.
    inside[0] |= ~inside.any(0)
    return taper, inside / inside.sum(0)


def _grain(grey: Tensor) -> Tensor:
    """Steps between neighbours: in shadows and highlights, how uneven, and on JPEG's grid."""
    features = []
    for image in (grey, grey.mT):
        lines = image[:, 1::2].contiguous()
        steps = lines.diff(dim=2).abs()
        bends = lines.diff(n=2, dim=2).abs()
        light = lines[..., 1:-1] ** 2
        dark = (1 - lines[..., 1:-1]) ** 2
        roots = bends.sqrt()
        typical = [_mean(roots * weight) / (_mean(weight) + _FAINTEST) for weight in (dark, light)]
        sizes = [*(each**2 for each in typical), _mean(bends), _mean(bends**2).sqrt()]
        on_grid = steps[..., _JPEG_BLOCK - 1 :: _JPEG_BLOCK].sum(dim=(1, 2))
        blocks = on_grid / (steps.sum(dim=(1, 2)) + _FAINTEST) * _JPEG_BLOCK
        logs = [(size + _FAINTEST).log() for size in sizes]
        features.append(torch.stack([*logs, blocks, _mean((steps < _FAINTEST).float())], 1))
    return (features[0] + features[1]) / 2


def _mean(values: Tensor) -> Tensor:
    return values.mean(dim=(1, 2))
