from collections.abc import Iterator

from overread.domain import catalogue
from overread.domain.picture import Picture
from overread.domain.pooling import chosen_slices
from overread.domain.real_shift import Recipe, Side
from overread.domain.sources import Source
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.inference.slices import Prepared, as_picture, prepared_slices
from overread.jobs.job import Progress
from overread.jobs.real_shift_orders import ExplainDifference, Explained, PictureDifference
from overread.real_shift.explaining import explain
from overread.real_shift.sample import shifted
from overread_models.card import InputSpec, Pooling

_OF_A_VOLUME = Pooling(slices="middle")


def explain_difference(order: ExplainDifference) -> Iterator[Explained | Progress]:
    images: dict[Side, list[Prepared]] = {side: [] for side in order.sources}
    unreadable: dict[Side, list[str]] = {side: [] for side in order.sources}
    wanted = sum(len(sources[: order.most]) for sources in order.sources.values())
    with Reader() as reader:
        for side, sources in order.sources.items():
            for source in sources:
                if len(images[side]) == order.most:
                    break
                yield Progress("Reading images", sum(map(len, images.values())) / wanted)
                try:
                    images[side].append(_read(reader, source, order.spec))
                except ImageFault as fault:
                    unreadable[side].append(str(fault))
    shifts = [catalogue.shift(name) for name in order.shifts]
    found = yield from explain(
        images["data"], images["target"], shifts, order.spec, order.modality, order.seed
    )
    yield Explained(found, {side: len(read) for side, read in images.items()}, unreadable)


def picture_difference(order: PictureDifference) -> Iterator[tuple[Picture, ...]]:
    comparison = order.comparison
    with Reader() as reader:
        sides = [
            list(_readable(reader, [order.sources.get(at) for at in images], comparison.input))
            for images in (comparison.data_examples, comparison.target_examples)
        ]

    def picture(image: Prepared, recipe: Recipe = ()) -> Picture:
        pixels = shifted([image], recipe, comparison.input, comparison.seed)
        return as_picture(pixels)

    if comparison.applied_to == "target":
        sides.reverse()
    for moved, goal in zip(*sides, strict=False):
        between = [picture(moved, comparison.steps)] if comparison.steps else []
        yield (picture(moved), *between, picture(goal))


def _readable(reader: Reader, sources: list[Source | None], spec: InputSpec) -> Iterator[Prepared]:
    for source in filter(None, sources):
        try:
            yield _read(reader, source, spec)
        except ImageFault:
            continue


def _read(reader: Reader, source: Source, spec: InputSpec) -> Prepared:
    middle = chosen_slices(_OF_A_VOLUME, source.count, source.positions)
    (image,) = prepared_slices(reader, source, middle, spec, ())
    return image
