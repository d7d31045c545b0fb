"""Images' traits, where no model is scoring them. Nothing here imports torch."""

from collections.abc import Iterator

from overread.domain.pooling import chosen_slices
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.imaging.traits import image_traits
from overread.jobs.image_orders import Traits, Unreadable
from overread.jobs.job import Progress
from overread.jobs.shortcut_orders import ReadTraits
from overread_models.card import Pooling


def read_traits(order: ReadTraits) -> Iterator[Traits | Unreadable | Progress]:
    with Reader() as reader:
        for done, source in enumerate(order.sources):
            yield Progress("Reading images", done / len(order.sources))
            middle = chosen_slices(Pooling(slices="middle"), source.count, source.positions)
            try:
                frame = next(reader.frames(source, middle))
                yield Traits(source.sha256, image_traits(frame.displayed(source.span)))
            except ImageFault as fault:
                yield Unreadable(source.sha256, str(fault))
