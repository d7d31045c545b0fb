"""Headers and fixed features. Nothing here imports torch."""

from collections.abc import Iterator

from overread.domain.acquisition import Acquisition
from overread.domain.pooling import chosen_slices
from overread.imaging.acquisition import read_acquisition
from overread.imaging.appearance import appearance, averaged
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.jobs.drift_orders import Described, DescribeImages, ReadAcquisitions
from overread.jobs.image_orders import Unreadable
from overread.jobs.job import Progress
from overread_models.card import Pooling

_OF_A_VOLUME = Pooling(slices=5)


def describe_images(order: DescribeImages) -> Iterator[Described | Unreadable | Progress]:
    with Reader() as reader:
        for done, source in enumerate(order.sources):
            yield Progress("Describing images", done / len(order.sources))
            frames = reader.frames(
                source, chosen_slices(_OF_A_VOLUME, source.count, source.positions)
            )
            try:
                features = averaged(appearance(frame.displayed(source.span)) for frame in frames)
                yield Described(source.sha256, read_acquisition(reader, source), features)
            except ImageFault as fault:
                yield Unreadable(source.sha256, str(fault))


def read_acquisitions(order: ReadAcquisitions) -> Iterator[Acquisition | Progress]:
    with Reader() as reader:
        for done, source in enumerate(order.sources):
            yield Progress("Reading headers", done / len(order.sources))
            try:
                yield read_acquisition(reader, source)
            except ImageFault:
                yield {}
