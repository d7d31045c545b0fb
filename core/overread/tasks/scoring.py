import math
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from overread.domain.picture import Picture
from overread.domain.plan import Condition
from overread.domain.pooling import chosen_slices, input_count
from overread.domain.record import Floats
from overread.domain.sources import Source
from overread.imaging.faults import ImageFault
from overread.imaging.frame import Frame
from overread.imaging.read import Reader
from overread.imaging.traits import image_traits
from overread.inference.devices import lanes_for
from overread.inference.scorer import Scorer, open_scorer
from overread.inference.slices import Prepared, as_picture, prepared_slices
from overread.inference.tuning import tune_batch_size
from overread.inference.volumes import each_input, prepared_volume, telling_slice
from overread.jobs.image_orders import (
    MeasureSpeed,
    ModelOrder,
    PreviewShift,
    Scored,
    ScoreImages,
    Speed,
    Traits,
    Unreadable,
)
from overread.jobs.job import Progress
from overread.shifts.apply import apply_shift
from overread.shifts.tone import luminance
from overread.tasks.images import reading

_SECONDS_BETWEEN_ANSWERS = 0.5
_MOST_IN_AN_ANSWER = 256
# For each score. With a GPU or a small model, this is most of the time.
_SECONDS_TO_SHIFT_AND_STORE = 0.001
_loaded: dict[tuple[str, str, str], Scorer] = {}
"""The latest model, as one run sends several orders."""


@dataclass(frozen=True)
class _Slice:
    image: str
    among: int
    prepared: Prepared
    conditions: tuple[Condition, ...]


_Batch = list[tuple[Condition, _Slice]]
_Running = tuple[_Batch, Future[tuple[Floats, str]]]


def score_images(order: ScoreImages) -> Iterator[list[Scored | Traits] | Unreadable]:
    """Each slice is decoded once, while the lanes score the slices before it."""
    scorer = loaded_scorer(order.model)
    scorer.batch_size = order.batch_size or scorer.batch_size
    answer = _Answer()

    def score(batch: _Batch) -> tuple[Floats, str]:
        shown = [(condition, each.prepared) for condition, each in batch]
        return scorer.score_slices(shown, order.seed), scorer.description

    with Reader() as reader, lanes_for(scorer.device) as lanes:
        pool = ThreadPoolExecutor(lanes)
        running: deque[_Running] = deque()
        decoded = _decode(reader, order, answer.ready)
        try:
            while (chunk := list(islice(decoded, scorer.batch_size))) or running:
                yield from (each for each in chunk if isinstance(each, Unreadable))
                slices = [each for each in chunk if isinstance(each, _Slice)]
                batches = _batches(slices, scorer.batch_size)
                running.extend((batch, pool.submit(score, batch)) for batch in batches)
                # Enough is left running to keep the lanes busy while the next chunk is decoded.
                while len(running) > (max(len(batches), 2 * lanes) if chunk else 0):
                    batch, future = running.popleft()
                    answer.add(batch, *future.result())
                    if answer.is_due:
                        yield answer.take()
                # Where every score is cached, only traits are gathered, and no batch is running.
                if answer.is_due:
                    yield answer.take()
        finally:
            pool.shutdown(cancel_futures=True)
    yield answer.take()


def measure_speed(order: MeasureSpeed) -> Iterator[Speed | Progress]:
    yield Progress("Timing the model")
    scorer = loaded_scorer(order.model)
    spec = order.model.version.card.input
    with lanes_for(scorer.device) as lanes:
        rate = tune_batch_size(scorer, spec.shape)
    around = _SECONDS_TO_SHIFT_AND_STORE * max(1, (spec.depth or 0) * math.prod(spec.size) / 224**2)
    yield Speed(scorer.batch_size, 1 / (1 / (rate * lanes) + around))


def preview_shift(order: PreviewShift) -> Iterator[Picture]:
    with reading(order.source, order.slice) as reader:
        if order.spec.depth:
            shown = prepared_volume(reader, order.source, order.spec, order.conditions)
        else:
            (shown,) = prepared_slices(
                reader, order.source, [order.slice], order.spec, order.conditions
            )
    for condition in order.conditions:
        shifted = apply_shift(
            shown.pixels, condition, order.seed, [shown.name], [shown.surroundings]
        )
        if order.spec.depth:
            shifted = shifted[:, :, telling_slice(shown.pixels)]
        if order.spec.channels == 1:
            shifted = luminance(shifted)
        yield as_picture(shifted)


def loaded_scorer(model: ModelOrder) -> Scorer:
    version = model.version
    key = (model.run, version.model_dump_json(), model.device)
    if key not in _loaded:
        _loaded.clear()
        _loaded[key] = open_scorer(version.weights, version.card, model.device, accelerate=True)
    return _loaded[key]


class _Answer:
    """Collects the slices of each volume, and hands over what is finished now and then."""

    def __init__(self) -> None:
        self.ready: list[Scored | Traits] = []
        self._unfinished: dict[tuple[Condition, str], dict[str, Floats]] = defaultdict(dict)
        self._taken_at = time.monotonic()

    def add(self, batch: _Batch, values: Floats, device: str) -> None:
        for (condition, each), row in zip(batch, values, strict=True):
            rows = self._unfinished[condition, each.image]
            rows[each.prepared.name] = row
            if len(rows) == each.among:
                del self._unfinished[condition, each.image]
                in_order = np.array([rows[name] for name in sorted(rows)])
                self.ready.append(Scored(condition, each.image, in_order, device))

    @property
    def is_due(self) -> bool:
        waited = time.monotonic() - self._taken_at
        return len(self.ready) >= _MOST_IN_AN_ANSWER or waited >= _SECONDS_BETWEEN_ANSWERS

    def take(self) -> list[Scored | Traits]:
        taken = self.ready.copy()
        self.ready.clear()
        self._taken_at = time.monotonic()
        return taken


def _decode(
    reader: Reader, order: ScoreImages, ready: list[Scored | Traits]
) -> Iterator[_Slice | Unreadable]:
    def describe(source: Source, middle: int, index: int, frame: Frame) -> None:
        if index == middle and source.sha256 in order.describe:
            ready.append(Traits(source.sha256, image_traits(frame.displayed(source.span))))

    card = order.model.version.card
    for source, conditions in order.wanted:
        indices = chosen_slices(card.pooling, source.count, source.positions)
        middle = indices[len(indices) // 2]
        on_frame = partial(describe, source, middle)
        if conditions:
            slices = each_input(reader, source, card, conditions, on_frame)
        else:
            slices = prepared_slices(reader, source, [middle], card.input, (), on_frame)
        among = input_count(card, source.count, source.positions)
        try:
            for prepared in slices:
                yield _Slice(source.sha256, among, prepared, conditions)
        except ImageFault as fault:
            yield Unreadable(source.sha256, str(fault))


def _batches(slices: list[_Slice], size: int) -> list[_Batch]:
    """Slices under one condition lie together, so that they are shifted in one call."""
    groups: dict[tuple[Condition, int], _Batch] = defaultdict(list)
    for each in slices:
        for condition in each.conditions:
            groups[condition, each.prepared.pixels.shape[1]].append((condition, each))
    pairs = [pair for group in groups.values() for pair in group]
    return [pairs[first : first + size] for first in range(0, len(pairs), size)]
