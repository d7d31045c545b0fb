"""A card's [input] section, in two halves with the shift between them."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from overread.domain.picture import Picture
from overread.shifts.geometry import pad_to
from overread.shifts.tone import luminance
from overread_models.card import InputSpec


def to_input_size(picture: Picture, spec: InputSpec) -> Tensor:
    """1 x channels x rows x columns in 0-1. A grey image keeps its single channel."""
    shown = torch.from_numpy(np.atleast_3d(picture.displayed())).permute(2, 0, 1)[None]
    rows, columns = spec.size
    size = [rows, columns]
    if spec.resize != "stretch":
        choose = max if spec.resize == "center_crop" else min
        scale = choose(rows / shown.shape[2], columns / shown.shape[3])
        size = [max(1, round(side * scale)) for side in shown.shape[2:]]
    resized = functional.interpolate(shown, size, mode="bilinear", antialias=True).clamp(0, 1)
    if spec.resize == "center_crop":
        top, left = round((size[0] - rows) / 2), round((size[1] - columns) / 2)
        return resized[..., top : top + rows, left : left + columns].contiguous()
    return pad_to(resized, rows, columns).contiguous()


def to_channels(images: Tensor, spec: InputSpec) -> Tensor:
    return luminance(images) if spec.channels == 1 else images.expand(-1, 3, *images.shape[2:])


def normalise(images: Tensor, spec: InputSpec) -> Tensor:
    low, high = spec.range
    mean, std = np.array(spec.mean), np.array(spec.std)
    # One pass over the pixels, as this is done for every score.
    offset, gain = (
        images.new_tensor(values).view(-1, *[1] * (images.ndim - 2))
        for values in ((low - mean) / std, (high - low) / std)
    )
    return torch.addcmul(offset, to_channels(images, spec), gain)
