"""The part of an image to which an edit is held."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from overread.domain.boxes import Framing
from overread.domain.errors import InputError
from overread.domain.explanation import RegionKind
from overread.explain.anatomy import Anatomy
from overread.explain.box_to_mask import box_to_mask, filled
from overread.explain.filters import smoothed
from overread.jobs.explain_orders import RegionChoice

_SALIENT_SHARE = 0.3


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
    if choice.box:
        box = framing.to_input(choice.box)
        if choice.snap and (outline := box_to_mask(image, box)) is not None:
            return Region("drawn", "what stands out in the drawn box", outline)
        note = "Nothing stands out in the box, so all of it was used." * choice.snap
        return Region("drawn", "the drawn box", filled(image, box), note)
    if choice.kind == "whole":
        return Region("whole", "the whole image", torch.ones(1, 1, *image.shape[2:]))
    if choice.kind != "salient" and anatomy:
        if choice.part is None:
            return Region("anatomy", anatomy.name, anatomy.mask)
        mask = (anatomy.regions | anatomy.parts).get(choice.part)
        if mask is not None and mask.any():
            return Region("anatomy", f"the {choice.part}", mask)
    if choice.kind == "anatomy":
        raise NoAnatomy("the segmenter did not find the anatomy to which the edit was to be held")
    spread = smoothed(salient().cpu(), 12)
    least = spread.flatten().topk(round(_SALIENT_SHARE * spread.numel())).values[-1]
    return Region("salient", "what matters most to the model", (spread >= least).float())


def feathered(mask: Tensor) -> Tensor:
    """It fades in from the edge, so that an edit leaves no seam and stays inside."""
    return (smoothed(mask, 3) * 1.6 - 0.6).clamp(0, 1) * mask
