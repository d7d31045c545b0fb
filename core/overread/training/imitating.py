"""Giving an old case the look of the new ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from overread.domain.plan import Condition
from overread.domain.record import Floats
from overread.training.augmentation import shifted

_QUANTILES = np.linspace(0, 1, 33)
_EVERY_NTH_PIXEL = 7


@dataclass(frozen=True, eq=False)
class ColourCurves:
    """Red, green and blue x quantiles. No shift of the catalogue moves each channel by itself."""

    old: Floats
    new: Floats

    @classmethod
    def between(cls, old: Sequence[Tensor], new: Sequence[Tensor]) -> "ColourCurves | None":
        """None unless most images on both sides are in colour."""
        sides = []
        for images in (old, new):
            values = [at[0].flatten(1)[:, ::_EVERY_NTH_PIXEL] for at in images if at.shape[1] == 3]
            if 2 * len(values) <= len(images):
                return None
            sides.append(np.quantile(torch.cat(values, dim=1).numpy(), _QUANTILES, axis=1).T)
        return cls(*sides)

    def __call__(self, pixels: Tensor) -> Tensor:
        if pixels.shape[1] == 1:
            return pixels
        channels = zip(pixels.transpose(0, 1).cpu().numpy(), self.old, self.new, strict=True)
        return torch.from_numpy(np.stack([np.interp(*each) for each in channels], 1)).to(pixels)


@dataclass(frozen=True, eq=False)
class Imitation:
    colours: ColourCurves | None = None
    shifts: tuple[Condition, ...] = ()

    def __call__(self, pixels: Tensor, chance: np.random.Generator) -> Tensor:
        return shifted(self.colours(pixels) if self.colours else pixels, self.shifts, chance)
