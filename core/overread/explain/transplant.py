"""The generator that needs no gradients: it inpaints from aligned cases of the other class, in
the patches where the model's score says that this helps."""

from collections.abc import Iterator

import torch
from torch import Tensor

from overread.explain.checks import Goal
from overread.explain.likeness import Likeness, bands_of
from overread.explain.regions import feathered

_PATCHES_A_SIDE = 4
_LEAST_PATCH = 0.1
# Of the shade, the texture and the image's own fine and coarse detail.
_LEAST, _MOST = (0.0, 0.0, -0.8, -0.8), (1.3, 1.0, 1.0, 1.0)
_FIRST = (0.7, 0.0, 0.0, 0.0)
_PROBE = 0.5
_STRIDES = (0.8, 1.8)


def transplanted(goal: Goal, likeness: Likeness, *, from_shade: bool) -> Iterator[Tensor]:
    """Ever stronger edits. Each round of probes gives two."""
    image, patches = goal.image, _patches(goal.region)
    fine, middle, coarse = bands_of(image).expand(-1, likeness.shade.shape[1], -1, -1)
    layers = torch.cat([likeness.shade, likeness.texture, torch.stack([fine + middle, coarse])])
    pieces = layers[:, None] * patches
    least, most = (image.new_tensor(ends)[:, None] for ends in (_LEAST, _MOST))
    weights = from_shade * image.new_tensor(_FIRST)[:, None].expand(pieces.shape[:2])

    def edited(amounts: Tensor) -> Tensor:
        return (image + torch.einsum("lp,lpchw->chw", amounts, pieces)).clamp(0, 1)

    while True:
        now = edited(weights)
        probes = (now + _PROBE * pieces.flatten(0, 1)).clamp(0, 1)
        scores = goal.judge.scores(torch.cat([now.expand_as(probes[:1]), probes]))
        leads = goal.sign * image.new_tensor(goal.judge.leads(scores, goal.label))
        gains = (leads[1:] - leads[0]).view_as(weights)
        gains = gains * torch.where(gains > 0, weights < most, weights > least)
        step = (2 * gains / gains.abs().max().clamp(min=1e-9)).clamp(-1, 1) * _PROBE
        for stride in _STRIDES:
            yield edited((weights + stride * step).clamp(least, most))
        weights = (weights + step).clamp(least, most)


def _patches(region: Tensor) -> Tensor:
    """Overlapping, and adding up to the feathered region."""

    def hats(inside: Tensor) -> Tensor:
        first, last = inside.nonzero()[[0, -1], 0].tolist()
        places = (torch.arange(len(inside), device=inside.device) - first) / max(last - first, 1)
        places = (places * _PATCHES_A_SIDE - 0.5).clamp(0, _PATCHES_A_SIDE - 1)
        centres = torch.arange(_PATCHES_A_SIDE, device=inside.device)[:, None]
        return (1 - torch.abs(places - centres)).clamp(min=0)

    down, across = hats(region[0, 0].any(dim=1)), hats(region[0, 0].any(dim=0))
    patches = (down[:, None, :, None] * across[None, :, None, :]).flatten(0, 1)[:, None]
    patches = patches * feathered(region)
    sizes = patches.sum(dim=(1, 2, 3))
    return patches[sizes >= _LEAST_PATCH * sizes.max()]
