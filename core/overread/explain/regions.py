"""The part of an image to which an edit is held."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from overread.domain.boxes import Framing
from overread.domain.errors import InputError
from overread.domain.explanation import RegionKind
from overread.explain.anatomy import Anatomy
from overread.explain.box_to_mask import box_to_mask, filled
from overread.explain.filters import pixel_of, smoothed
from overread.jobs.explain_orders import RegionChoice

_SALIENT_SHARE = 0.3
_FEATHER = 3


@dataclass(frozen=True, eq=False)
class Region:
    kind: RegionKind
    text: str
    mask: Tensor
    note: str = ""


class NoAnatomy(InputError):
    """The edit was to be held to an outline that this image does not give."""


def region_of(
    choice: RegionChoice,
    image: Tensor,
    anatomy: Anatomy | None,
    salient: Callable[[], Tensor],
    framing: Framing,
) -> Region:
    unpadded = filled(image, framing.whole)
    if choice.box:
        box = framing.to_input(choice.box)
        if choice.snap and (outline := box_to_mask(image, box)) is not None:
            return Region("drawn", "what stands out in the drawn box", outline)
        note = "Nothing stands out in the box, so all of it was used." * choice.snap
        return Region("drawn", "the drawn box", filled(image, box) * unpadded, note)
    if choice.kind == "whole":
        return Region("whole", "the whole image", unpadded)
    if choice.kind != "salient" and anatomy:
        if choice.part is None:
            return Region("anatomy", anatomy.name, anatomy.mask)
        mask = (anatomy.regions | anatomy.parts).get(choice.part)
        if mask is not None and mask.any():
            return Region("anatomy", f"the {choice.part}", mask)
    if choice.kind == "anatomy":
        raise NoAnatomy("the segmenter did not find the anatomy to which the edit was to be held")
    spread = smoothed(salient().cpu(), 12)
    least = spread[unpadded > 0].topk(math.ceil(_SALIENT_SHARE * unpadded.sum())).values[-1]
    return Region("salient", "the most salient part", (spread >= least) * unpadded)


def feathered(mask: Tensor) -> Tensor:
    """It fades in from the edge, so that an edit leaves no seam and stays inside."""
    width = math.sqrt(mask.sum()) / pixel_of(mask)
    return (smoothed(mask, min(_FEATHER, max(width, 1) / 8)) * 1.6 - 0.6).clamp(0, 1) * mask
