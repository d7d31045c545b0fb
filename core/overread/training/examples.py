"""Labelled images at a model's input size, decoded when they are first needed."""

import torch
from torch import Tensor

from overread.domain.pooling import chosen_slices
from overread.domain.sources import Source
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.inference.volumes import each_input
from overread.jobs.image_orders import Unreadable
from overread.jobs.training_orders import Lesson
from overread_models.card import ModelCard

_MOST_BYTES_KEPT = 1_500_000_000


def why_not_learnable(lesson: Lesson) -> str | None:
    sources = (source for examples in lesson.fit.values() for source in examples.sources)
    several = (
        len(chosen_slices(lesson.card.pooling, at.count, at.positions)) > 1 for at in sources
    )
    if lesson.card.input.depth or not any(several):
        return None
    return (
        "It scores a volume slice by slice, and a volume's label does not say which slices show "
        "the finding. Give labelled slices, or train a 3-D network."
    )


class Images:
    """Those that do not fit in memory are decoded again each time."""

    def __init__(self, reader: Reader, card: ModelCard) -> None:
        self._reader, self._card = reader, card
        self._kept: dict[str, Tensor] = {}
        self._bytes = 0
        self._faults: dict[str, str] = {}

    @property
    def unreadable(self) -> tuple[Unreadable, ...]:
        return tuple(Unreadable(image, reason) for image, reason in self._faults.items())

    def of(self, source: Source) -> Tensor | None:
        """A row for each input that the model takes from it, in 0-1. None if it cannot be read."""
        if source.sha256 in self._faults:
            return None
        if (pixels := self._kept.get(source.sha256)) is None:
            try:
                inputs = list(each_input(self._reader, source, self._card))
            except ImageFault as fault:
                self._faults[source.sha256] = str(fault)
                return None
            pixels = torch.cat([each.pixels for each in inputs])
            if self._bytes + pixels.nbytes <= _MOST_BYTES_KEPT:
                self._kept[source.sha256] = pixels
                self._bytes += pixels.nbytes
        return pixels
