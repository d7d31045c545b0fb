"""Scores of one model under variants of its card, from the cache where it has them."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from overread.domain.card_suggestion import unconfirmed_keys
from overread.domain.cases import Case, Excluded
from overread.domain.errors import InputError
from overread.domain.pooling import chosen_slices, pool_scores
from overread.domain.preparations import Room, Variant, one_change_from
from overread.domain.record import Floats
from overread.domain.settings import Device
from overread.imaging.faults import NOT_A_VOLUME
from overread.jobs.card_orders import CountOutputs, Impossible, TryVariants
from overread.jobs.image_orders import Unreadable
from overread.operations.operation import Context
from overread.operations.score_recipes import scoring_versions
from overread.operations.selection import Selection
from overread.operations.source_checks import unfit_cases
from overread_models.card import ModelCard

Group = list[int]
"""The positions, among all the data set's cases, of those that get one score together."""
Scored = list[tuple[Variant, Floats]]
"""With groups x labels."""

MOST_CHANGES = 3
_SLICES_A_GROUP = 10
_PIXELS_A_SLICE = 224**2
_FEWEST_GROUPS = 16
# A second sigmoid leaves 0.5 to 0.731, and a second softmax no more than 0.731.
_SQUASHED_CEILING = 0.7311
_BEARING_ON_SCORES = {"architecture", "task", "output", "input", "loading", "pooling"}


class Trials:
    def __init__(
        self,
        context: Context,
        weights: Path,
        sha256: str,
        card: ModelCard,
        selection: Selection,
        device: Device | None,
    ) -> None:
        self._context, self._weights, self._sha256 = context, weights, sha256
        self._selection = selection
        self._device = device or context.workspace.settings().device
        self._faults: dict[str, str] = {}
        self.card = card
        self.tried: dict[tuple[str, ...], None] = {}
        self.not_tried: dict[tuple[str, ...], str] = {}

    @property
    def unreadable(self) -> tuple[Excluded, ...]:
        return tuple(Excluded(file=file, reason=why) for file, why in self._faults.items())

    def cases(self, group: Group) -> list[Case]:
        return [self._selection.all_cases[at] for at in group]

    def affordable(self, groups: Sequence[Group], limit: int) -> int:
        """How many of the first groups to score: volumes count by their slices."""
        slices = np.cumsum([self._slices(group) for group in groups[:limit]])
        within = int((slices <= _SLICES_A_GROUP * limit).sum())
        return max(within, min(_FEWEST_GROUPS, len(slices)))

    def baseline(self, groups: Sequence[Group]) -> tuple[list[int], Floats]:
        """The groups that can be read whole, and the card's own scores for them."""
        chosen = replace(self._selection, positions=[at for group in groups for at in group])
        self._faults |= unfit_cases(chosen, self.card, self._context.job)
        (known,) = self._gather([Variant(self.card)], groups, "Trying the card")
        if () in self.not_tried:
            raise InputError(self.not_tried[()])
        whole = [at for at, group in enumerate(groups) if self._readable(group)]
        if not whole:
            file, reason = next(iter(self._faults.items()))
            remedy = "Check that the folder is connected, and the intensity on the card."
            raise InputError(
                f"No image of the sample can be given to the model. The first is {file}: {reason}. "
                + ("Choose a data set of volumes." if reason == NOT_A_VOLUME else remedy)
            )
        return whole, np.array([self._pooled(self.card, groups[at], known) for at in whole])

    def score(self, variants: Sequence[Variant], groups: Sequence[Group], stage: str) -> Scored:
        """Without the variants that the model or an image cannot take."""
        gathered = self._gather(variants, groups, stage)
        if lost := next((group for group in groups if not self._readable(group)), None):
            file = self.cases(lost)[0].file
            raise InputError(f"{file} became unreadable during the check. Run the check again.")
        possible = [
            (variant, known)
            for variant, known in zip(variants, gathered, strict=True)
            if variant.words not in self.not_tried
        ]
        self.tried |= {variant.words: None for variant, _ in possible if variant.changes}
        return [
            (variant, np.array([self._pooled(variant.card, group, known) for group in groups]))
            for variant, known in possible
        ]

    def search(
        self,
        groups: Sequence[Group],
        room: Room,
        merit: Callable[[Floats], float],
        worth_following: Callable[[float, float], bool],
    ) -> list[tuple[Variant, float]]:
        """Every single change, then every further change to the best; the best comes first."""
        ((best, scores),) = self.score([Variant(self.card)], groups, "Trying the card")
        reached, found = merit(scores), []
        for _ in range(MOST_CHANGES):
            scored = self.score(one_change_from(best, room), groups, "Trying other settings")
            merits = [(variant, merit(scores)) for variant, scores in scored]
            found += merits
            leader = max(merits, key=lambda each: each[1], default=None)
            if leader is None or not worth_following(reached, leader[1]):
                break
            best, reached = leader
        return sorted(found, key=lambda each: -each[1])

    def room(self, groups: Sequence[Group], scores: Floats, *, slight: bool) -> Room:
        images = [case.image for group in groups for case in self.cases(group)]
        rows, columns = self.card.input.size
        floor = 0.5 if self.card.task == "multilabel" else 0
        return Room(
            resize=any(at.rows * columns != at.columns * rows for at in images),
            stored=any(at.is_dicom or at.scaling != "full_range" for at in images),
            hounsfield=all(at.hounsfield for at in images),
            colour=any(at.colour for at in images),
            squashed=bool(floor <= scores.min() and scores.max() <= _SQUASHED_CEILING),
            any_size="input.size" in unconfirmed_keys(self.card),
            slight=slight,
        )

    def has_an_output_for_each_label(self) -> bool:
        if self.card.task != "binary":
            return True
        order = CountOutputs(self._weights, self.card)
        return self._context.workers.ask(order, self._context.job) == 2

    def _readable(self, group: Group) -> bool:
        return not any(case.file in self._faults for case in self.cases(group))

    def _slices(self, group: Group) -> int:
        if self.card.input.depth:
            return len(group) * math.ceil(math.prod(self.card.input.shape) / _PIXELS_A_SLICE)
        images = (case.image for case in self.cases(group))
        return sum(len(chosen_slices(self.card.pooling, at.slices, at.positions)) for at in images)

    def _gather(
        self, variants: Sequence[Variant], groups: Sequence[Group], stage: str
    ) -> list[dict[str, Floats]]:
        cache, folder = self._context.workspace.score_cache, self._selection.dataset.folder
        cases = [case for group in groups if self._readable(group) for case in self.cases(group)]
        recipes = [self._recipe(variant) for variant in variants]
        known = [{at: row[0] for at, row in cache.get(recipe).items()} for recipe in recipes]
        wanted = tuple(
            (case.source(folder), missing)
            for image, case in {case.image.sha256: case for case in cases}.items()
            if (missing := tuple(at for at, have in enumerate(known) if image not in have))
        )
        order = TryVariants(self._weights, self.card, tuple(variants), wanted, self._device, stage)
        for answer in self._context.workers.stream(order, self._context.job) if wanted else ():
            if isinstance(answer, Unreadable):
                same = (case.file for case in cases if case.image.sha256 == answer.image)
                self._faults |= dict.fromkeys(same, answer.reason)
            elif isinstance(answer, Impossible):
                self.not_tried[variants[answer.variant].words] = answer.reason
            elif answer:
                for each in answer:
                    known[each.variant][each.image] = each.values
                cache.put([(recipes[at.variant], at.image, at.device, at.values) for at in answer])
        return known

    def _pooled(self, card: ModelCard, group: Group, known: dict[str, Floats]) -> Floats:
        images = (known[at.image.sha256].reshape(-1, len(card.labels)) for at in self.cases(group))
        by_image = [pool_scores(card, slices, card.pooling.volume)[0] for slices in images]
        return pool_scores(card, np.array(by_image), card.pooling.study)[0]

    def _recipe(self, variant: Variant) -> str:
        card = variant.card
        parts = [
            self._sha256,
            card.model_dump(mode="json", include=_BEARING_ON_SCORES),
            [label in card.findings for label in card.labels],
            variant.quirk,
            self._device,
            scoring_versions(),
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
