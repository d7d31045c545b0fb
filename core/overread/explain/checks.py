"""Testing candidates, and selecting one. No check knows which generator made an image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from overread.domain.explanation import Direction, Edit, GeneratorName, Objection
from overread.domain.plan import Condition
from overread.domain.record import Floats
from overread.explain import measures
from overread.explain.filters import in_bytes, pixel_of
from overread.explain.judge import Judge
from overread.shifts.apply import apply_shift
from overread_models.card import means_no_finding

_SMALL_SIDE = 64
_LEAST_VISIBLE = 0.04
_MOST_GRAIN = 0.5
_LEAST_SSIM, _MOST_SIP = 0.75, 0.08
_MOST_OUTSIDE = 0.2
_MOST_BY_THE_OPPOSITE = 0.85
"""An honest detector of bright spots often answers to dark ones too, but less."""
_LEAD_THAT_IS_ENOUGH = 4.5
"""Edits that go this far are followed by other models more often than bare flips."""
_COST_OF_UNLIKENESS, _COST_OF_CHANGE = 6.0, 20.0


@dataclass(frozen=True, eq=False)
class Goal:
    judge: Judge
    label: str
    direction: Direction
    image: Tensor
    region: Tensor
    anatomy: Tensor | None

    @property
    def sign(self) -> int:
        """Turns a lead into how far an image lies on the wanted side."""
        return 1 if self.direction == "add" else -1


@dataclass(frozen=True, eq=False)
class Proposal:
    generator: GeneratorName
    strength: int
    image: Tensor


def blur_for(image: Tensor) -> float:
    """One pixel, or less for an image so small that this would wipe out a true finding."""
    return min(1.0, max(image.shape[2:]) / _SMALL_SIDE)


def disturbed(image: Tensor) -> dict[str, Tensor]:
    blur, jpeg = (
        Condition(shift="gaussian_blur", level=blur_for(image)),
        Condition(shift="jpeg", level=75),
    )
    soft, step = apply_shift(image, blur, 0, [""]), max(1, round(3 * pixel_of(image)))
    return {
        "jpeg": apply_shift(image, jpeg, 0, [""]),
        "blur": soft,
        "blur_and_jpeg": apply_shift(soft, jpeg, 0, [""]),
        "translation": functional.pad(image, (step, 0, step, 0), "replicate")[..., :-step, :-step],
    }


def measured(goal: Goal, before: Floats, proposal: Proposal) -> Edit:
    """`before` holds the original's scores. The proposal's image must be as it will be shown."""
    judge, label, image = goal.judge, goal.label, proposal.image
    change, others = image - goal.image, disturbed(image)
    scores = judge.scores(torch.cat([image, in_bytes(goal.image - change), *others.values()]))
    flipped = judge.flagged(scores, label) == (goal.direction == "add")
    leads = goal.sign * judge.leads(scores, label)
    gained, by_the_opposite = leads[:2] - goal.sign * judge.leads(before, label)[0]
    cpg = goal.sign * float(judge.of(scores - before, label)[0])
    side_effect = _largest_side_effect(goal, scores[:1] - before)
    ssim, sip = measures.ssim(image, goal.image), measures.sip(image, goal.image)
    outside = measures.share_outside(change, goal.region)
    faults: dict[Objection, object] = {
        "no_flip": not flipped[0],
        "fragile": flipped[0] and not flipped[2:].all(),
        "invisible": measures.visibility(change) < _LEAST_VISIBLE,
        "grainy": measures.graininess(change) > _MOST_GRAIN,
        "too_large": ssim < _LEAST_SSIM or sip > _MOST_SIP,
        "strays": outside > _MOST_OUTSIDE,
        "any_change": flipped[:2].all() and by_the_opposite > _MOST_BY_THE_OPPOSITE * gained,
        "side_effects": flipped[0] and (side_effect or 0) > max(cpg, 0.1) * 1.5,
    }
    anatomy = goal.anatomy
    return Edit(
        generator=proposal.generator,
        strength=proposal.strength,
        score=float(judge.of(scores, label)[0]),
        cpg=cpg,
        flips=bool(flipped[0]),
        called=judge.card.labels[scores[0].argmax()] if judge.card.task == "multiclass" else None,
        ssim=ssim,
        sip=sip,
        outside_region=outside,
        outside_anatomy=None if anatomy is None else measures.share_outside(change, anatomy),
        other_findings=side_effect,
        survives=dict(zip(others, (flipped[2:] & flipped[0]).tolist(), strict=True)),
        lead=float(min(leads[0], *leads[2:])),
        objections=tuple(name for name, found in faults.items() if found),
    )


def best_of(edits: Sequence[Edit]) -> int:
    """A credible one before any other, and then the firmest flip for the least change."""

    def merit(edit: Edit) -> tuple[bool, float]:
        cost = _COST_OF_UNLIKENESS * (1 - edit.ssim) + _COST_OF_CHANGE * edit.sip
        cost += edit.outside_region + 2 * (edit.other_findings or 0)
        return edit.credible, min(edit.lead, _LEAD_THAT_IS_ENOUGH) - cost

    return max(range(len(edits)), key=lambda at: merit(edits[at]))


def _largest_side_effect(goal: Goal, moved: Floats) -> float | None:
    """The scores of rival classes have to move, so only separate findings count."""
    card = goal.judge.card
    others = [name != goal.label and not means_no_finding(name) for name in card.labels]
    if card.task != "multilabel" or not any(others) or means_no_finding(goal.label):
        return None
    return float(np.abs(moved[0, others]).max())
