"""Generate, test and select, for one case."""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from overread.domain.case_pictures import CasePictures
from overread.domain.cases import pseudonym
from overread.domain.explanation import ExplainedCase, GeneratorName
from overread.explain.checks import Goal, Proposal, best_of, measured
from overread.explain.filters import in_bytes, resized, smoothed
from overread.explain.grounding import grounded
from overread.explain.judge import Judge
from overread.explain.latent_shift import latent_shifts
from overread.explain.library import Library
from overread.explain.likeness import Likeness, likeness_to, salient_map, shaded
from overread.explain.pixels import as_pixels
from overread.explain.places import places_of
from overread.explain.prior import Prior
from overread.explain.reading import Looker
from overread.explain.regions import region_of
from overread.explain.text_edits import TextEditor
from overread.explain.transplant import transplanted
from overread.jobs.explain_orders import ExplainCases, Explained, Shown

_THUMBNAIL_SIDE = 160
_TURNS: tuple[GeneratorName, ...] = ("prior", "text", "transplant", "prior", "text")


class NotTried(Exception):
    """Why no edit can be tried on a case."""


def shares_of(candidates: int, generators: set[GeneratorName]) -> dict[GeneratorName, int]:
    """The first candidates are the same whatever their number, so more can only help."""
    turns = [name for name in _TURNS if name in generators]
    dealt = [turns[at % len(turns)] for at in range(candidates)] if turns else []
    return {name: dealt.count(name) for name in dict.fromkeys(dealt)}


@dataclass(frozen=True, eq=False)
class Explainer:
    order: ExplainCases
    judge: Judge
    looker: Looker
    library: Library
    prior: Prior | None
    editor: TextEditor | None
    device: torch.device

    def explain(self, shown: Shown) -> Generator[None, None, Explained]:
        """It yields wherever it may be stopped."""
        order, judge, began = self.order, self.judge, time.monotonic()
        seen = self.looker.see(shown)
        image, notes = in_bytes(seen.image).to(self.device), self.looker.notes_on(seen)
        before = judge.scores(image)
        if judge.flagged(before, order.label)[0] == (order.direction == "add"):
            raise NotTried("as one 8-bit image, it already gets the call that an edit would aim at")
        if judge.card.output == "probabilities" and judge.of(before, order.label)[0] in (0, 1):
            notes.append("Its score is rounded to 0 or 1, which hides what would move it.")
        findings, all_maps = grounded(judge, image, seen, [order.label], both_maps=True)
        yield
        maps, anatomy = all_maps[order.label], seen.anatomy
        outline = anatomy.mask.to(self.device) if anatomy else None
        free = Goal(
            judge, order.label, order.direction, image, torch.ones_like(image[:, :1]), outline
        )
        donors = self.library.donors(shown, image, outline, flagged=free.sign > 0)
        salient = partial(salient_map, free, maps, donors)
        region = region_of(order.region, image, anatomy, salient, seen.framing)
        notes += filter(None, [region.note])
        goal = replace(free, region=region.mask.to(image))
        proposals, edits = [], []
        likeness = None if donors is None else likeness_to(goal, donors)
        for proposal in self._proposals(goal, likeness, notes, is_held=region.kind != "whole"):
            proposals.append(proposal.image)
            edits.append(measured(goal, before, proposal))
            yield
        change = (proposals[best := best_of(edits)] - image).cpu()
        plainly = judge.scores(shaded(goal, likeness.shade)) if likeness else None
        similar = self.library.similar(shown, image)
        case = ExplainedCase(
            file=shown.file,
            case=pseudonym(shown.source.sha256, shown.slice),
            slice=shown.slice,
            rows=seen.framing.rows,
            columns=seen.framing.columns,
            printable=shown.printable,
            has_finding=shown.has_finding,
            direction=order.direction,
            score=float(judge.of(before, order.label)[0]),
            shaded_score=None if plainly is None else float(judge.of(plainly, order.label)[0]),
            shading_flips=plainly is not None
            and bool(judge.flagged(plainly, order.label)[0]) == (goal.sign > 0),
            region=region.kind,
            region_text=region.text,
            candidates=tuple(edits),
            best=best,
            changed=places_of(
                smoothed(change.abs().mean(dim=1, keepdim=True), 6), anatomy, seen.framing
            ),
            tone=float(change.sum() / change.abs().sum().clamp(min=1e-9)),
            findings=findings,
            similar=tuple(each for each, _ in similar),
            similar_by="features" if self.library.compares_features else "appearance",
            notes=tuple(notes),
            seconds=round(time.monotonic() - began, 1),
        )
        scale = _THUMBNAIL_SIDE / max(self.library.size)
        small = [round(side * min(scale, 1)) for side in self.library.size]
        pictures = CasePictures(
            original=as_pixels(image),
            candidates=np.stack([as_pixels(at) for at in proposals]),
            region=as_pixels(region.mask),
            anatomy=None if outline is None else as_pixels(outline),
            grad_cam=None if maps.grad_cam is None else as_pixels(maps.grad_cam / 2 + 0.5),
            occlusion=None if maps.occlusion is None else as_pixels(maps.occlusion / 2 + 0.5),
            similar=np.array([as_pixels(resized(at, small)) for _, at in similar], np.uint8),
        )
        return Explained(case, pictures)

    def _proposals(
        self, goal: Goal, likeness: Likeness | None, notes: list[str], *, is_held: bool
    ) -> Iterator[Proposal]:
        streams: dict[GeneratorName, Iterator[Tensor]] = {}
        # Over the whole image only the model may say where, or the edit shows no shortcut.
        if self.prior:
            start = likeness if is_held else None
            streams["prior"] = latent_shifts(goal, self.prior, self.library.as_its_own, start)
        if likeness is None:
            notes.append("No other patient to learn from has the opposite call.")
        elif "transplant" in self.order.generators:
            streams["transplant"] = transplanted(goal, likeness, from_shade=is_held)
        if self.editor:
            streams["text"] = self.editor.edits(goal)
        if not streams:
            raise NotTried("no other patient to learn from has the opposite call")
        for name, count in shares_of(self.order.candidates, set(streams)).items():
            for strength, image in enumerate(islice(streams[name], count), 1):
                yield Proposal(name, strength, in_bytes(image))
