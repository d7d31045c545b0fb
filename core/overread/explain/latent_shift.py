"""The generator with a learned prior, after Latent Shift (Cohen and others, arXiv 2102.09475).

The image's latent code is moved along the model's gradient, in many bounded steps where the paper
takes one. Only the difference between the two decoded images is added to the original. The
contrast of the patient's own detail may change too, as it does when an opacity comes or goes.
"""

from collections.abc import Callable, Iterator
from itertools import count

import torch
from torch import Tensor
from torch.nn import functional

from overread.explain.checks import Goal, blur_for
from overread.explain.filters import blurred, in_the_colours_of, pixel_of, resized, smoothed
from overread.explain.likeness import Likeness, bands_of
from overread.explain.prior import Prior
from overread.explain.regions import feathered

_CODE_RATE, _CODE_REACH = 0.1, 0.6
"""In the latent's own spreads. Further out, the decoder draws blotches."""
_GAIN_RATE, _GAIN_BELOW, _GAINS = 0.15, 0.8, (-0.7, 1.2)
_BROADEST = 10
_FIRST_LEAD, _FURTHER_LEAD = 1.5, 1.75
_STEPS_TO_THE_FIRST, _FURTHER_STEPS = 18, 9
_FEWEST_FURTHER_STEPS = 2
_STUBBORN_FROM, _STUBBORN_STEPS = 2, 18
"""From this strength on, a call that has not yet turned firmly gets so many steps more."""
_MILDER = (0.6, 0.8)
"""Shares of the start, which come first if they are enough."""
_LARGEST_MOVE, _LARGEST_ZOOM = 4, 0.025


def latent_shifts(
    goal: Goal, prior: Prior, as_its_own: Callable[[Tensor], Tensor], start: Likeness | None
) -> Iterator[Tensor]:
    """Ever stronger edits. A `start` settles the broad shading, and the prior draws the rest."""
    image, soft, size = goal.image, feathered(goal.region), goal.image.shape[2:]
    code, bands = prior.encode(as_its_own(image)), bands_of(image)
    unchanged = prior.decode(code)
    shade, usual_gains = torch.zeros_like(image), image.new_zeros(len(bands), 1, *code.shape[2:])
    if start:
        shade, usual_gains = start.shade, resized(start.gains, code.shape[2:])
    shift, gains = torch.zeros_like(code).requires_grad_(), usual_gains.clone().requires_grad_()

    def edited() -> Tensor:
        drawn = in_the_colours_of(image, prior.decode(code + shift) - unchanged)
        drawn = resized(drawn - smoothed(drawn, _BROADEST) if start else drawn, size)
        contrast = (smoothed(resized(gains, size), 4) * bands).sum(dim=0, keepdim=True)
        return (image + soft * (shade + drawn + contrast)).clamp(0, 1)

    groups = [{"params": [shift], "lr": _CODE_RATE}, {"params": [gains], "lr": _GAIN_RATE}]
    optimiser = torch.optim.Adam(groups, betas=(0.7, 0.99), eps=1e-4)
    chance, leads, step = torch.Generator().manual_seed(0), [float("-inf")], 0
    for share in _MILDER:
        milder = image + share * (edited().detach() - image)
        if goal.sign * goal.judge.leads(goal.judge.scores(milder), goal.label)[0] >= _FIRST_LEAD:
            yield milder
    reach = _CODE_REACH
    for strength in count():
        earliest = step + _FEWEST_FURTHER_STEPS * bool(strength)
        last = _STEPS_TO_THE_FIRST + strength * _FURTHER_STEPS
        patience = _STUBBORN_STEPS * (strength >= _STUBBORN_FROM)
        while step < last + patience * (min(leads[-2:]) < _FIRST_LEAD):
            shown = _shaken(edited(), step, chance)
            lead = goal.sign * goal.judge.traced_leads(shown, goal.label).sum()
            leads.append(lead.item())
            if step >= earliest and min(leads[-2:]) >= _FIRST_LEAD + strength * _FURTHER_LEAD:
                break
            optimiser.zero_grad()
            torch.autograd.backward(-lead)
            optimiser.step()
            if max(leads) <= 0:
                reach = _CODE_REACH * (1 + (strength + (step >= last)) / 2)
            with torch.no_grad():
                shift.clamp_(-reach, reach)
                gains.clamp_(min=usual_gains - _GAIN_BELOW).clamp_(*_GAINS)
            step += 1
        yield edited().detach()


def _shaken(image: Tensor, step: int, chance: torch.Generator) -> Tensor:
    """An edit that works only on these exact pixels would be an attack, and no explanation."""
    draws = (2 * torch.rand(4, generator=chance) - 1).tolist()
    move = 2 * _LARGEST_MOVE * pixel_of(image) / max(image.shape[2:])
    wide, tall = (1 + _LARGEST_ZOOM * at for at in draws[:2])
    frame = image.new_tensor([[[wide, 0, move * draws[2]], [0, tall, move * draws[3]]]])
    grid = functional.affine_grid(frame, list(image.shape), align_corners=False)
    moved = functional.grid_sample(image, grid, padding_mode="border", align_corners=False)
    return blurred(moved, 0.9 * blur_for(image)) if step % 2 else moved
