"""Scores from the cache where it has them, and from a worker where it has not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain.cases import Excluded
from overread.domain.errors import InputError, WorkerCrashed
from overread.domain.plan import Condition
from overread.domain.pooling import chosen_slices, input_count, pool_scores
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import NO_SLICE, Scores
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.jobs.image_orders import ModelOrder, Scored, ScoreImages, Traits, Unreadable
from overread.operations.operation import Context
from overread.operations.score_recipes import score_recipe
from overread.operations.selection import Selection
from overread.operations.source_checks import remedy_for, undecodable_cases, unfit_cases

SCORING = "Scoring images"


@dataclass(frozen=True)
class Gathered:
    selection: Selection
    """Less the cases that could not be read."""
    scores: Scores
    """For each image or volume."""
    unreadable: tuple[Excluded, ...]
    devices: tuple[str, ...]
    computed: int
    from_cache: int
    traits: Mapping[str, Floats]


def gather_scores(
    context: Context,
    model: ModelVersion,
    selection: Selection,
    conditions: Sequence[Condition],
    seed: int,
    device: Device | None,
) -> Gathered:
    table = ScoreTable(context, model, selection, conditions, seed, device)
    everything = np.ones((len(conditions), len(table.cases)), dtype=bool)
    total = table.passes_for(everything)
    table.fill(everything, lambda: context.job.report(SCORING, table.passes / max(total, 1)))
    return table.gathered()


class ScoreTable:
    """Conditions x cases, filled on demand. Exact copies of an image share one score."""

    def __init__(
        self,
        context: Context,
        model: ModelVersion,
        selection: Selection,
        conditions: Sequence[Condition],
        seed: int,
        device: Device | None,
        traits_recipe: str | None = None,
    ) -> None:
        workspace, self._card = context.workspace, model.card
        if not workspace.blobs.is_whole(model.sha256):
            raise InputError(
                f"The workspace's copy of '{model.name}' is missing or damaged. "
                "Add the model again."
            )
        self._context, self._seed, self._cache = context, seed, workspace.score_cache
        self.model = ModelOrder(model, device or workspace.settings().device, context.run_id)
        self.batch_size: int | None = None
        self.passes = 0
        """Forward passes made so far: one for each slice under each condition."""
        self.faults = unfit_cases(selection, model.card, context.job)
        self.selection = selection.without(set(self.faults))
        self.cases = self.selection.cases
        sources = {at.image.sha256: at.source(selection.dataset.folder) for at in self.cases}
        self._sources = list(sources.values())
        self._column = {image: at for at, image in enumerate(sources)}
        self._column_of_case = np.array([self._column[at.image.sha256] for at in self.cases], int)
        self._slices = [
            chosen_slices(model.card.pooling, at.count, at.positions) for at in self._sources
        ]
        self._inputs = [input_count(model.card, at.count, at.positions) for at in self._sources]
        self._row = {condition: at for at, condition in enumerate(conditions)}
        self._recipes = [score_recipe(model, at, seed, self.model.device) for at in conditions]
        shape = (len(conditions), len(sources))
        self._values = np.full((*shape, len(model.card.labels)), np.nan)
        pooled = not model.card.input.depth and any(at.count > 1 for at in self._sources)
        self._deciding = np.full(self._values.shape, NO_SLICE, np.int32) if pooled else None
        self._devices: dict[str, int] = {}
        self._device = np.full(shape, -1, np.int16)
        self._asked = np.zeros(shape, dtype=bool)
        self._computed = 0
        for row, recipe in enumerate(self._recipes):
            for image, (values, device_name) in self._cache.get(recipe).items():
                if image in self._column:
                    self._enter(row, self._column[image], values, device_name)
        self._traits_recipe = traits_recipe
        cached = self._cache.get(traits_recipe) if traits_recipe else {}
        self._traits = {image: cached[image][0] for image in sources if image in cached}

    @property
    def readable(self) -> Booleans:
        return np.array([case.file not in self.faults for case in self.cases], dtype=bool)

    @property
    def slices(self) -> int:
        """The forward passes of one condition."""
        return sum(self._inputs)

    def values(self, cases: Sequence[int]) -> Floats:
        """Conditions x those cases x labels."""
        return self._values[:, self._column_of_case[list(cases)]]

    def passes_for(self, wanted: Booleans) -> int:
        """What `fill` would have to compute."""
        return int(self.passes_by_condition(wanted).sum())

    def passes_by_condition(self, wanted: Booleans) -> Integers:
        missing = self._by_image(wanted) & (self._device < 0)
        return np.asarray(missing @ np.array(self._inputs, int))

    def fill(self, wanted: Booleans, on_progress: Callable[[], None]) -> None:
        try:
            self._score(wanted, on_progress)
        except WorkerCrashed:
            waiting = (wanted & (self._device < 0)[:, self._column_of_case]).any(axis=0)
            unscored = [self.cases[at] for at in np.flatnonzero(waiting)]
            folder = self.selection.dataset.folder
            if not (culprits := undecodable_cases(self._context, folder, unscored)):
                raise
            self.faults |= culprits
            self._score(wanted, on_progress)

    def gathered(self, used: Booleans | None = None) -> Gathered:
        """Only what was asked for, so that the result never depends on what the cache held."""
        self._require_some()
        kept = np.flatnonzero(self.readable)
        columns = self._column_of_case[kept]
        asked = self._asked[:, columns]
        values = np.where(asked[..., None], self._values[:, columns], np.nan)
        images = tuple(self.cases[at].image.sha256 for at in kept)
        deciding = None
        if self._deciding is not None:
            slices = np.where(asked[..., None], self._deciding[:, columns], NO_SLICE)
            members = np.broadcast_to(np.arange(len(kept), dtype=np.int32)[:, None], slices.shape)
            deciding = np.stack([members, slices], axis=-1)
        members_named = () if deciding is None else images
        used = None if used is None else used[:, kept]
        devices = set(np.unique(self._device[:, columns][asked]).tolist())
        return Gathered(
            selection=self.selection.without(set(self.faults)),
            scores=Scores(images, tuple(self._row), values, members_named, deciding, used),
            unreadable=tuple(Excluded(file=at, reason=why) for at, why in self.faults.items()),
            devices=tuple(sorted(name for name, at in self._devices.items() if at in devices)),
            computed=self._computed,
            from_cache=int((self._asked & (self._device >= 0)).sum()) - self._computed,
            traits=self._traits,
        )

    def _by_image(self, wanted: Booleans) -> Booleans:
        by_image = np.zeros_like(self._asked)
        rows, cases = np.nonzero(wanted & self.readable)
        by_image[rows, self._column_of_case[cases]] = True
        return by_image

    def _score(self, wanted: Booleans, on_progress: Callable[[], None]) -> None:
        asked = self._by_image(wanted)
        self._asked |= asked
        missing, conditions = asked & (self._device < 0), list(self._row)
        work, describe = [], set()
        for column in np.flatnonzero(asked.any(axis=0)):
            source = self._sources[column]
            if self._traits_recipe and source.sha256 not in self._traits:
                describe.add(source.sha256)
            own = tuple(conditions[row] for row in np.flatnonzero(missing[:, column]))
            if own or source.sha256 in describe:
                work.append((source, own))
        if not work:
            return
        on_progress()
        order = ScoreImages(
            self.model, tuple(work), self._seed, frozenset(describe), self.batch_size
        )
        for answer in self._context.workers.stream(order, self._context.job):
            if isinstance(answer, Unreadable):
                same = (case.file for case in self.cases if case.image.sha256 == answer.image)
                self.faults |= dict.fromkeys(same, answer.reason)
            elif answer:
                self._cache.put([self._keep(each) for each in answer])
            on_progress()

    def _keep(self, answer: Scored | Traits) -> tuple[str, str, str, Floats]:
        """Gives its entry for the cache."""
        if isinstance(answer, Traits):
            assert self._traits_recipe
            self._traits[answer.image] = answer.values
            return self._traits_recipe, answer.image, "", answer.values
        row, column = self._row[answer.condition], self._column[answer.image]
        self._enter(row, column, answer.values, answer.device)
        self._computed += 1
        self.passes += self._inputs[column]
        return self._recipes[row], answer.image, answer.device, answer.values

    def _enter(self, row: int, column: int, values: Floats, device: str) -> None:
        if self._deciding is not None and self._sources[column].count > 1:
            by_slice = values.reshape(-1, len(self._card.labels))
            values, most = pool_scores(self._card, by_slice, self._card.pooling.volume)
            self._deciding[row, column] = np.array(self._slices[column])[most]
        self._values[row, column] = values
        self._device[row, column] = self._devices.setdefault(device, len(self._devices))

    def _require_some(self) -> None:
        if not self.readable.any():
            dataset, (file, reason) = self.selection.dataset, next(iter(self.faults.items()))
            raise InputError(
                f"No image of '{dataset.name}' can be read. The first is {dataset.folder / file}: "
                f"{reason}. {remedy_for(reason)}"
            )
