from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch

from overread.domain.picture import Picture
from overread.domain.plan import Condition
from overread.domain.pooling import chosen_slices
from overread.domain.record import Floats
from overread.domain.sources import Source
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.inference.devices import lanes_for
from overread.inference.preprocess import to_input_size
from overread.inference.scorer import open_scorer
from overread.jobs.image_orders import PreviewShift, Scored, ScoreImages, Unreadable
from overread.jobs.job import Progress
from overread.shifts.apply import apply_shift
from overread.shifts.tone import luminance
from overread.tasks.images import shown_frame
from overread_models.card import ModelCard


@dataclass(frozen=True)
class _Slice:
    image: str
    name: str
    """Seeds the random shifts."""
    among: int
    pixels: torch.Tensor
    conditions: tuple[Condition, ...]


def score_images(order: ScoreImages) -> Iterator[list[Scored] | Unreadable | Progress]:
    """Each slice is decoded once, and scored under all its conditions while it is in memory."""
    yield Progress("Loading the model")
    card = order.model.card
    scorer = open_scorer(order.model.weights, card, order.device)
    total = sum(len(_chosen(card, source)) * len(conditions) for source, conditions in order.wanted)
    done = 0
    unfinished: dict[tuple[Condition, str], dict[str, Floats]] = defaultdict(dict)

    def score(condition: Condition, slices: list[_Slice]) -> tuple[Floats, str]:
        pixels, names = torch.cat([at.pixels for at in slices]), [at.name for at in slices]
        return scorer.score(pixels, names, condition, order.seed), scorer.device_name

    with Reader() as reader, lanes_for(scorer.device) as lanes, ThreadPoolExecutor(lanes) as pool:
        decoded, size = _decode(reader, order), scorer.batch_size
        while chunk := list(islice(decoded, size * lanes)):
            yield from (each for each in chunk if isinstance(each, Unreadable))
            batches = _batches((each for each in chunk if isinstance(each, _Slice)), size)
            finished = []
            answers = pool.map(lambda batch: score(*batch), batches)
            for (condition, slices), (values, device) in zip(batches, answers, strict=True):
                for each, row in zip(slices, values, strict=True):
                    rows = unfinished[condition, each.image]
                    rows[each.name] = row
                    if len(rows) == each.among:
                        del unfinished[condition, each.image]
                        in_order = np.array([rows[name] for name in sorted(rows)])
                        finished.append(Scored(condition, each.image, in_order, device))
                done += len(slices)
                yield Progress("Scoring images", done / total)
            yield finished


def preview_shift(order: PreviewShift) -> Iterator[Picture]:
    source, spec = order.source, order.spec
    with shown_frame(source, order.slice) as frame:
        image = to_input_size(frame.for_model(spec, source.span), spec)
    for condition in order.conditions:
        shifted = apply_shift(image, condition, order.seed, [_name(source, order.slice)])
        if spec.channels == 1:
            shifted = luminance(shifted)
        yield Picture(shifted[0].permute(1, 2, 0).squeeze(2).contiguous().numpy())


def _chosen(card: ModelCard, source: Source) -> list[int]:
    return chosen_slices(card.pooling, source.count, source.positions)


def _name(source: Source, index: int) -> str:
    """Names sort as their slices do."""
    return source.sha256 if source.count == 1 else f"{source.sha256}/{index:06d}"


def _decode(reader: Reader, order: ScoreImages) -> Iterator[_Slice | Unreadable]:
    spec = order.model.card.input
    for source, conditions in order.wanted:
        indices = _chosen(order.model.card, source)
        try:
            for index, frame in zip(indices, reader.frames(source, indices), strict=True):
                pixels = to_input_size(frame.for_model(spec, source.span), spec)
                yield _Slice(source.sha256, _name(source, index), len(indices), pixels, conditions)
        except ImageFault as fault:
            yield Unreadable(source.sha256, str(fault))


def _batches(slices: Iterable[_Slice], size: int) -> list[tuple[Condition, list[_Slice]]]:
    """By condition and channels: grey and colour images cannot share a batch before the shift."""
    groups: dict[tuple[Condition, int], list[_Slice]] = defaultdict(list)
    for each in slices:
        for condition in each.conditions:
            groups[condition, each.pixels.shape[1]].append(each)
    return [
        (condition, alike[first : first + size])
        for (condition, _), alike in groups.items()
        for first in range(0, len(alike), size)
    ]
