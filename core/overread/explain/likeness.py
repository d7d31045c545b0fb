"""How aligned cases of the other class differ from an image, within a region."""

from dataclasses import dataclass

import torch
from torch import Tensor

from overread.explain.checks import Goal
from overread.explain.filters import smoothed, smoothed_within
from overread.explain.grounding import Maps
from overread.explain.regions import feathered

_SHADE_LENGTH = 4.5
_DISAGREEMENT = 0.35
_SMALLEST_RIM = 0.02
_BROADER_THAN_A_FINDING = 40
_GAINS = (-0.4, 0.8)


@dataclass(frozen=True, eq=False)
class Likeness:
    shade: Tensor
    """Broad brightness. It leaves the patient's own ribs and vessels where they are."""
    texture: Tensor
    """The finer detail of one donor, in place of the patient's."""
    gains: Tensor
    """For each of `bands_of`, the share to add for its contrast to be the donors'."""


def likeness_to(goal: Goal, donors: Tensor) -> Likeness:
    """To remove a finding, what the donors agree on. To add one, a single donor's, since each
    has its finding somewhere else."""
    image, region = goal.image, goal.region
    donors = donors * _exposure(image, region) / _exposure(donors, region)
    shades = smoothed_within(donors - image, region, _SHADE_LENGTH)
    if goal.direction == "add":
        tried = shaded(goal, shades)
        chosen = int(goal.judge.leads(goal.judge.scores(tried), goal.label).argmax())
        shade = shades[chosen, None]
    else:
        chosen, usual = 0, shades.mean(dim=0, keepdim=True)
        doubt = _DISAGREEMENT * shades.std(dim=0, keepdim=True, correction=0)
        shade = usual - usual.clamp(-doubt, doubt)
    theirs = torch.stack([bands_of(each) for each in donors.split(1)]).square().mean(dim=(0, 2))
    own = bands_of(image).square().mean(dim=1)
    theirs, own = (smoothed_within(at[:, None], region, 12) + 1e-6 for at in (theirs, own))
    gains = ((theirs / own).sqrt() - 1).clamp(*_GAINS)
    return Likeness(shade, (donors - image - shades)[chosen, None], gains)


def salient_map(goal: Goal, maps: Maps, donors: Tensor | None) -> Tensor:
    """Where the finding is or, if it is to be added, where a like patient has it."""
    if goal.direction == "add" and donors is not None:
        shade = likeness_to(goal, donors).shade
        return (shade - smoothed(shade, _BROADER_THAN_A_FINDING)).abs().mean(dim=1, keepdim=True)
    both = [each for each in (maps.grad_cam, maps.occlusion) if each is not None]
    return -goal.sign * torch.stack(both).sum(dim=0)


def shaded(goal: Goal, shades: Tensor) -> Tensor:
    return (goal.image + feathered(goal.region) * shades).clamp(0, 1)


def bands_of(image: Tensor) -> Tensor:
    """The image's own detail at three scales. Adding or taking some changes its contrast."""
    fine, middle, coarse = (smoothed(image, length) for length in (1.2, 3, 7))
    return torch.cat([image - fine, fine - middle, middle - coarse])


def _exposure(images: Tensor, region: Tensor) -> Tensor:
    rim = (smoothed(region, 12) > 0.1) * (1 - region)
    rim = rim if rim.mean() > _SMALLEST_RIM else torch.ones_like(rim)
    return ((images * rim).sum(dim=(2, 3), keepdim=True) / rim.sum()).clamp(min=0.05)
