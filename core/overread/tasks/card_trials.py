from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import torch

from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN
from overread.domain.pooling import chosen_slices, input_count
from overread.domain.record import Floats
from overread.domain.sources import Source
from overread.imaging.faults import ImageFault
from overread.imaging.frame import Frame
from overread.imaging.photo import png_bytes
from overread.imaging.read import Reader
from overread.inference.devices import lanes_for
from overread.inference.preprocess import to_input_size
from overread.inference.probing import failing_clearly, made_up_inputs
from overread.inference.scorer import open_runner
from overread.inference.variants import look_of, open_scorers, pixels_for
from overread.inference.volumes import prepared_volume
from overread.jobs.card_orders import CountOutputs, DrawInputs, Impossible, Tried, TryVariants
from overread.jobs.image_orders import PreviewShift, Unreadable
from overread.jobs.job import Progress
from overread.tasks.scoring import preview_shift
from overread_models.card import InputSpec, ModelCard
from overread_models.errors import ModelError

_GAP_PIXELS = 8


@dataclass(frozen=True)
class _Slice:
    image: str
    among: int
    pixels: dict[int, torch.Tensor]
    """By variant."""


def try_variants(order: TryVariants) -> Iterator[list[Tried] | Impossible | Unreadable | Progress]:
    """The model is loaded once and each slice decoded once, however many variants there are."""
    yield Progress("Loading the model")
    scorers = open_scorers(order.weights, order.card, order.variants, order.device)
    done = 0
    total = sum(input_count(order.card, at.count, at.positions) for at, _ in order.wanted)
    unfinished: dict[tuple[int, str], list[Floats]] = defaultdict(list)
    impossible: set[int] = set()

    def score(batch: tuple[int, list[_Slice]]) -> Floats | Impossible:
        variant, slices = batch
        pixels = torch.cat([each.pixels[variant] for each in slices])
        try:
            with failing_clearly(order.variants[variant].card.input):
                return scorers[variant].score(pixels, [at.image for at in slices], CLEAN, 0)
        except (InputError, ModelError) as error:
            return Impossible(variant, str(error))

    device, size = scorers[0].device, scorers[0].batch_size
    with Reader() as reader, lanes_for(device) as lanes, ThreadPoolExecutor(lanes) as pool:
        decoded = _decode(reader, order)
        while chunk := list(islice(decoded, size * lanes)):
            yield from (each for each in chunk if not isinstance(each, _Slice))
            slices = [each for each in chunk if isinstance(each, _Slice)]
            batches = _batches(slices, sorted(set(range(len(scorers))) - impossible), size)
            finished = []
            for (variant, batch), answer in zip(batches, pool.map(score, batches), strict=True):
                if isinstance(answer, Impossible):
                    impossible.add(variant)
                    yield answer
                    continue
                for each, row in zip(batch, answer, strict=True):
                    unfinished[variant, each.image].append(row)
                    if len(unfinished[variant, each.image]) == each.among:
                        rows = np.array(unfinished.pop((variant, each.image)))
                        device_name = scorers[variant].device_name
                        finished.append(Tried(variant, each.image, rows, device_name))
                yield Progress(order.stage, done / total)
            done += len(slices)
            yield finished


def count_outputs(order: CountOutputs) -> Iterator[int]:
    runner, _ = open_runner(order.weights, order.card)
    with failing_clearly(order.card.input), torch.inference_mode():
        outputs = runner(made_up_inputs(order.card.input)[:1])
    yield outputs.shape[1]


def draw_inputs(order: DrawInputs) -> Iterator[bytes]:
    card, tiles = order.card, []
    for source in order.sources:
        used = chosen_slices(card.pooling, source.count, source.positions)
        (seen,) = preview_shift(PreviewShift(source, used[len(used) // 2], card.input, (CLEAN,), 0))
        tiles.append(np.broadcast_to(np.atleast_3d(seen.values), (*card.input.size, 3)))
    # Grey, so that black padding can be told from the gap.
    gap = np.full((card.input.size[0], _GAP_PIXELS, 3), 0.5)
    yield png_bytes(Picture(np.hstack([part for tile in tiles for part in (gap, tile)][1:])))


def _decode(reader: Reader, order: TryVariants) -> Iterator[_Slice | Impossible | Unreadable]:
    for source, wanted in order.wanted:
        among = input_count(order.card, source.count, source.positions)
        try:
            for resized in _resizers(reader, source, order.card):
                looks, pixels = {}, {}
                for at in wanted:
                    variant = order.variants[at]
                    try:
                        if (look := look_of(variant)) not in looks:
                            looks[look] = pixels_for(variant, resized)
                        pixels[at] = looks[look]
                    except ImageFault as fault:
                        if not variant.changes:
                            raise
                        yield Impossible(at, f"An image cannot be read so: {fault}.")
                yield _Slice(source.sha256, among, pixels)
        except ImageFault as fault:
            yield Unreadable(source.sha256, str(fault))


def _resizers(
    reader: Reader, source: Source, card: ModelCard
) -> Iterator[Callable[[InputSpec], torch.Tensor]]:
    """A whole volume is decoded anew for each look, as its frames may not fit in memory."""

    def of_frame(frame: Frame, spec: InputSpec) -> torch.Tensor:
        return to_input_size(frame.for_model(spec, source.span), spec)

    if card.input.depth:
        yield lambda spec: prepared_volume(reader, source, spec).pixels
    else:
        indices = chosen_slices(card.pooling, source.count, source.positions)
        yield from (partial(of_frame, frame) for frame in reader.frames(source, indices))


def _batches(
    slices: list[_Slice], variants: list[int], size: int
) -> list[tuple[int, list[_Slice]]]:
    wanting = {at: [each for each in slices if at in each.pixels] for at in variants}
    return [
        (variant, alike[first : first + size])
        for variant, alike in wanting.items()
        for first in range(0, len(alike), size)
    ]
