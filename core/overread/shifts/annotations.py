"""Masks and boxes, moved as `apply_shift` moves their images given the same seed and hashes."""

from collections.abc import Sequence

import torch
from torch import Tensor

from overread.domain.plan import Condition
from overread.shifts import geometry
from overread.shifts.apply import apply_shift
from overread.shifts.surroundings import split_steps

_MOVING = {shift.__name__ for shift in geometry.MOVES}


def move_masks(masks: Tensor, condition: Condition, seed: int, hashes: Sequence[str]) -> Tensor:
    """Masks are laid out as the images are, with any number of channels, and keep their type.

    A floating mask is the share of each pixel that is covered. In any other, each value but 0
    names a region. What a shift only hides, as `erasing` and `collimation` do, stays in the mask.
    """
    moves = _moves(condition)
    if not moves:
        return masks
    if masks.is_floating_point():
        for move in moves:
            masks = apply_shift(masks, move, seed, hashes)
        return masks
    moved = torch.zeros_like(masks)
    largest_share = 1 - move_masks((masks != 0).float(), condition, seed, hashes)
    for region in masks[masks != 0].unique():
        share = move_masks((masks == region).float(), condition, seed, hashes)
        moved = torch.where(share >= largest_share, region, moved)
        largest_share = largest_share.maximum(share)
    return moved


def move_boxes(
    boxes: Sequence[Tensor],
    size: tuple[int, int],
    condition: Condition,
    seed: int,
    hashes: Sequence[str],
) -> list[Tensor]:
    """Each image has rows of (left, top, right, bottom), in pixels of a frame of (rows, columns).

    A moved box is the upright one around what remains in the frame, to the nearest pixel. One
    that has left the frame becomes a row of NaN, so that the rows still match their labels.
    """
    if not _moves(condition):
        return list(boxes)
    return [
        _bounds(move_masks(_filled(own.float(), size)[None], condition, seed, [image])[0])
        if len(own)
        else own
        for own, image in zip(boxes, hashes, strict=True)
    ]


def _moves(condition: Condition) -> list[Condition]:
    _, steps = split_steps(condition)
    return [Condition(shift=name, level=level) for name, level in steps if name in _MOVING]


def _filled(boxes: Tensor, size: tuple[int, int]) -> Tensor:
    def covered(start: Tensor, end: Tensor, length: int) -> Tensor:
        pixels = torch.arange(length).to(boxes)
        return (end[:, None].minimum(pixels + 1) - start[:, None].maximum(pixels)).clamp(min=0)

    left, top, right, bottom = boxes.nan_to_num().unbind(1)
    return covered(top, bottom, size[0])[:, :, None] * covered(left, right, size[1])[:, None]


def _bounds(masks: Tensor) -> Tensor:
    # Half of a box's own peak, so that one smaller than a pixel is not lost.
    peak = masks.amax(dim=(1, 2))
    inside = masks >= peak[:, None, None] / 2
    across, down = inside.any(dim=1).float(), inside.any(dim=2).float()
    starts = [each.argmax(dim=1) for each in (across, down)]
    ends = [each.shape[1] - each.flip(1).argmax(dim=1) for each in (across, down)]
    # Resampling leaves traces of a few millionths.
    gone = peak[:, None] < 1e-3
    return torch.stack([*starts, *ends], dim=1).float().masked_fill(gone, torch.nan)
