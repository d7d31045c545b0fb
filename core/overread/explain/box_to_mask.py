"""From a rough box to the outline of what stands out in it, for any kind of image."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from overread.domain.boxes import Box
from overread.domain.errors import InputError
from overread.domain.record import Booleans, Floats
from overread.explain.filters import blurred, resized

_WORKING_SIDE = 96
_RIM = 0.15
_ROUNDS = 5
_LEAST_SHARE = 0.05
_LEAST_CONTRAST = 2.0
"""In the spreads of what lies in the outline and around it."""


def filled(image: Tensor, box: Box) -> Tensor:
    mask = torch.zeros(1, 1, *image.shape[2:])
    mask[(..., *box.within(*image.shape[2:]))] = 1
    if not mask.any():
        raise InputError("The box lies outside the image, or outside what the model sees of it.")
    return mask


def box_to_mask(image: Tensor, box: Box) -> Tensor | None:
    """As in GrabCut, the rim around the box teaches what the background looks like, and the two
    sides' values are learnt again in turn. None if nothing stands out."""
    whole = filled(image, box)
    across, down = _RIM * box.width + 2, _RIM * box.height + 2
    wider = Box(
        x=box.x - across, y=box.y - down, width=box.width + 2 * across, height=box.height + 2 * down
    )
    window = (..., *wider.within(*image.shape[2:]))
    size = [_WORKING_SIDE] * 2
    values = blurred(resized(image[window].cpu(), size), 1.0)[0].movedim(0, -1).numpy()
    in_box = resized(whole[window], size)[0, 0].numpy() > 0.5
    if in_box.all():
        in_box = ndimage.binary_erosion(in_box, iterations=2)
    depth = ndimage.distance_transform_edt(np.pad(in_box, 1))[1:-1, 1:-1]
    inside = depth > depth.max() / 2
    for _ in range(_ROUNDS):
        around = ~in_box | (~inside & (depth < depth.max() / 6))
        odds = _likelihood(values, inside) - _likelihood(values, around)
        inside = _central(in_box & (ndimage.gaussian_filter(odds.clip(-3, 3), 2) > 0), depth)
        if inside.sum() < _LEAST_SHARE * in_box.sum():
            return None
    beside = ndimage.binary_dilation(inside, iterations=8) & ~inside
    spread = np.minimum(values[inside].std(axis=0), values[beside].std(axis=0)) + 0.005
    gap = np.abs(values[inside].mean(axis=0) - values[beside].mean(axis=0))
    if (gap / spread).max() < _LEAST_CONTRAST:
        return None
    mask = torch.zeros_like(whole)
    mask[window] = resized(torch.from_numpy(inside).float()[None, None], whole[window].shape[2:])
    return (mask > 0.5) * whole


def _likelihood(values: Floats, members: Booleans) -> Floats:
    """Its logarithm, from a smoothed histogram of each channel."""
    total = np.zeros(values.shape[:2])
    for channel in np.moveaxis(values, -1, 0):
        bins = ((channel - channel.min()) / (np.ptp(channel) + 1e-6) * 32).astype(int).clip(0, 31)
        counts = np.bincount(bins[members], minlength=32) / members.sum()
        total += np.log(ndimage.gaussian_filter1d(counts, 1.5) + 1e-3)[bins]
    return total


def _central(mask: Booleans, depth: Floats) -> Booleans:
    parts, count = ndimage.label(mask)
    if not count:
        return mask
    weights = np.bincount(parts.ravel(), depth.ravel())[1:]
    return np.asarray(ndimage.binary_fill_holes(parts == weights.argmax() + 1))
