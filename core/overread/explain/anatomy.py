"""Outlines from a segmenter, and the names of their parts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from overread.domain.boxes import Box, Framing
from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.domain.segmenters import ZONES, SegmenterCard, zone_name
from overread.explain.filters import resized
from overread.imaging.frame import Frame
from overread.inference.preprocess import normalise, to_input_size
from overread_models.card import InputSpec
from overread_models.loading import open_network
from overread_models.network import Hints
from overread_models.runner import FAULTS

_MOST_DOUBT = 0.3
"""Of an outline's area, the share about which the segmenter may hesitate."""
_LEAST_OF_THE_LARGEST = 0.2


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Masks are 1 x 1 x rows x columns, of 0 and 1."""

    name: str
    regions: dict[str, Tensor]
    heights: dict[str, tuple[float, float]]
    """Of each region that has zones, its top and its height, even where a crop cuts it off."""

    @property
    def mask(self) -> Tensor:
        return torch.stack(list(self.regions.values())).amax(dim=0)

    @property
    def parts(self) -> dict[str, Tensor]:
        """The smallest that have names. A zone is a third of its own side's height."""
        parts = {}
        for name, (top, height) in self.heights.items():
            mask = self.regions[name]
            thirds = ((torch.arange(mask.shape[2]) + 0.5 - top) * 3 // height).clamp(0, 2)
            for third, zone in enumerate(ZONES):
                parts[zone_name(name, zone)] = mask * (thirds == third)[:, None]
        return parts or self.regions


class Outliner:
    def __init__(self, file: Path, card: SegmenterCard) -> None:
        self._card = card
        self._network = open_network(file, Hints(size=card.input.size)).module

    def chances(self, image: Tensor) -> Tensor:
        """Channels x rows x columns, for one image at the segmenter's own size."""
        card = self._card
        try:
            with torch.no_grad():
                result = self._network(normalise(image, card.input))
        except FAULTS as fault:
            raise InputError(
                f"The segmenter does not run on the input that its card describes ({fault}). "
                "Check its size and channels."
            ) from fault
        results = result.values() if isinstance(result, dict) else result
        maps = result if isinstance(result, Tensor) else next(iter(results))
        if maps is None or maps.ndim != 4 or maps.shape[1] != len(card.regions):
            given = "no numbers" if maps is None else " x ".join(map(str, maps.shape[1:]))
            raise InputError(
                f"The segmenter gives {given}, not a map for each of the {len(card.regions)} "
                "regions on its card. Correct `regions`, or choose a segmentation network."
            )
        maps = maps[0].float()
        if card.output == "logits":
            return maps.softmax(dim=0) if card.exclusive else maps.sigmoid()
        if maps.min() < 0 or maps.max() > 1 + 1e-4:
            raise InputError('The segmenter\'s outputs lie outside 0 to 1. Set output = "logits".')
        return maps

    def outline(
        self, frame: Frame, span: tuple[float, float] | None, spec: InputSpec | None = None
    ) -> Anatomy | None:
        """In a model's input, or without `spec` in the image itself. None if it is not believed."""
        card = self._card
        chances = self.chances(to_input_size(frame.for_model(card.input, span), card.input))
        named = [at for at, name in enumerate(card.regions) if name]
        found = chances[named].amax(dim=0)
        if ((found - 0.5).abs() < 0.3).sum() > _MOST_DOUBT * (found > 0.5).sum():
            return None
        if card.exclusive:
            chances = (chances == chances.amax(dim=0)).float()
        regions, heights = {}, {}
        rows, columns = frame.shown.values.shape[:2]
        for at in named:
            own = chances[at] * _without_specks(chances[at] > 0.5)
            if (own > 0.5).float().mean() < card.least_share:
                return None
            whole = resized(own[None, None], (rows, columns))
            placed = to_input_size(Picture(whole[0, 0].numpy()), spec) if spec else whole
            regions[card.regions[at]] = (placed > 0.5).float()
            if card.zones and len(inside := (whole[0, 0] > 0.5).any(dim=1).nonzero()):
                extent = Box(x=0, y=int(inside[0]), width=1, height=int(inside[-1] - inside[0]) + 1)
                extent = Framing(rows, columns, spec).to_input(extent) if spec else extent
                heights[card.regions[at]] = extent.y, extent.height
        anatomy = Anatomy(card.anatomy, regions, heights)
        return anatomy if anatomy.mask.any() else None


def _without_specks(mask: Tensor) -> Tensor:
    """With a rim, so that the outline can still be interpolated."""
    parts, _ = ndimage.label(mask.numpy())
    sizes = np.bincount(parts.ravel())
    sizes[0] = 0
    kept = (sizes >= max(1, _LEAST_OF_THE_LARGEST * sizes.max()))[parts]
    return torch.from_numpy(ndimage.binary_dilation(kept, iterations=2))
