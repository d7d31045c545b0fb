from collections.abc import Iterator

from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN
from overread.jobs.gallery_orders import DrawPairs, PngPair
from overread.jobs.image_orders import PreviewShift
from overread.tasks.printing import png_of
from overread.tasks.scoring import preview_shift


def draw_pairs(order: DrawPairs) -> Iterator[PngPair | str]:
    conditions = (CLEAN, order.condition)
    for source, index in order.slices:
        preview = PreviewShift(source, index, order.spec, conditions, order.seed)
        try:
            original, shifted = preview_shift(preview)
        except InputError as error:
            yield str(error)
            continue
        if side := order.thumbnail_side:
            yield PngPair(png_of(original, side=side), png_of(shifted, side=side))
        else:
            yield PngPair(printed(original, simulated=False), printed(shifted, simulated=True))


def printed(picture: Picture, *, simulated: bool) -> bytes:
    return png_of(picture, "SIMULATED" if simulated else "", legible=True)
