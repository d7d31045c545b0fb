"""Scoring images that have been given a marker, or part of another image."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from overread.domain.edits import Edit, Graft, Paste
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN
from overread.domain.pooling import chosen_slices
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.inference.devices import lanes_for
from overread.inference.preprocess import to_channels, to_input_size
from overread.jobs.image_orders import Unreadable
from overread.jobs.job import Progress
from overread.jobs.shortcut_orders import ScoredEdits, ScoreEdits
from overread.shifts.geometry import pad_to
from overread.shortcuts import markers
from overread.tasks.scoring import loaded_scorer
from overread_models.card import InputSpec, Pooling


def score_edits(order: ScoreEdits) -> Iterator[ScoredEdits | Unreadable | Progress]:
    yield Progress("Loading the model")
    scorer = loaded_scorer(order.model)
    size = scorer.batch_size
    batches = [order.edits[first : first + size] for first in range(0, len(order.edits), size)]

    def score(edits: tuple[Edit, ...], images: Tensor) -> ScoredEdits:
        values = scorer.score(images, [edit.image for edit in edits], CLEAN, 0)
        return ScoredEdits(edits, values, scorer.device_name)

    with Reader() as reader, lanes_for(scorer.device) as lanes, ThreadPoolExecutor(lanes) as pool:
        editor = Editor(reader, order)
        for first in range(0, len(batches), lanes):
            yield Progress("Probing for shortcuts", first / len(batches))
            chunk = batches[first : first + lanes]
            try:
                images = [torch.cat([editor.edited(edit) for edit in edits]) for edits in chunk]
            except ImageFault as fault:
                yield Unreadable("", str(fault))
                return
            yield from pool.map(score, chunk, images)


class Editor:
    """Edits come before any padding, so that a corner is the image's own."""

    def __init__(self, reader: Reader, order: ScoreEdits) -> None:
        self._reader, self._order, self._spec = reader, order, order.model.version.card.input
        self._image = cache(self._decoded)

    def edited(self, edit: Edit) -> Tensor:
        image, change = self._image(edit.image), edit.change
        pixels, (rows, columns) = image[0].numpy(), image.shape[2:]
        if isinstance(change, Paste):
            pixels = markers.pasted(pixels, change)
        elif isinstance(change, Graft):
            taken = markers.within(change.boxes, rows, columns)
            if not change.boxes:
                own, other = (_like(self._mask(at), image) > 0.5 for at in edit.images)
                taken = markers.outside((own | other).any(dim=0).numpy())
            pixels = markers.grafted(pixels, _like(self._image(change.donor), image).numpy(), taken)
        return to_channels(pad_to(torch.from_numpy(pixels)[None], *self._spec.size), self._spec)

    def _decoded(self, image: str) -> Tensor:
        source = self._order.sources[image]
        middle = chosen_slices(Pooling(slices="middle"), source.count, source.positions)
        frame = next(self._reader.frames(source, middle))
        return _unpadded(frame.for_model(self._spec, source.span), self._spec)

    def _mask(self, image: str) -> Tensor:
        stored = next(self._reader.frames(self._order.masks[image], [0])).stored
        # Masks are saved as 0 and 1, as 0 and 255, or with a number for each side.
        inside = stored > stored.max() / 10
        return _unpadded(Picture(inside.astype("f4")), self._spec)


def _unpadded(picture: Picture, spec: InputSpec) -> Tensor:
    if spec.resize == "pad":
        shape = picture.values.shape[:2]
        scale = min(wanted / side for wanted, side in zip(spec.size, shape, strict=True))
        size = tuple(max(1, round(side * scale)) for side in shape)
        spec = spec.model_copy(update={"resize": "stretch", "size": size})
    return to_input_size(picture, spec)


def _like(image: Tensor, other: Tensor) -> Tensor:
    return functional.interpolate(image, other.shape[2:], mode="bilinear")[0]
