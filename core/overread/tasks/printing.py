"""Pictures as PNG files that will leave Overread, where a made one must not pass for real."""

import math
from collections.abc import Iterator

from PIL import Image, ImageDraw, ImageFont

from overread.domain.picture import Picture
from overread.imaging.photo import as_displayed, png_bytes
from overread.jobs.explain_orders import PrintPictures
from overread_resources import resource_path

SYNTHETIC = "SYNTHETIC"
_NARROWEST_TO_MARK = 192
_MARK_SHARE_OF_WIDTH = 0.05
_SMALLEST_MARK, _SHORTEST_MARK = 7, 5


def print_pictures(order: PrintPictures) -> Iterator[bytes]:
    for picture, is_synthetic in order.pictures:
        yield png_of(picture, SYNTHETIC * is_synthetic)


def printed(picture: Picture, is_synthetic: bool) -> bytes:
    """For a report."""
    return png_of(picture, SYNTHETIC * is_synthetic, legible=True)


def png_of(picture: Picture, mark: str = "", *, legible: bool = False, side: int = 0) -> bytes:
    """`legible` repeats the pixels of a small picture, and `side` shrinks a large one."""
    image = as_displayed(picture)
    if side:
        image.thumbnail((side, side))
    if legible:
        times = math.ceil(_NARROWEST_TO_MARK / image.width)
        image = image.resize((image.width * times, image.height * times), Image.Resampling.NEAREST)
    if mark:
        _write_on(image, mark)
    return png_bytes(image)


def _write_on(image: Image.Image, mark: str) -> None:
    size = max(_SMALLEST_MARK, round(image.width * _MARK_SHARE_OF_WIDTH))
    font = ImageFont.truetype(resource_path("fonts/NotoSans-Bold.ttf"), size)
    if font.getlength(mark) > image.width:
        mark = mark[:_SHORTEST_MARK]
    draw, place = ImageDraw.Draw(image), (image.width / 2, image.height - 3)
    left, top, right, _ = draw.textbbox(place, mark, font, anchor="ms")
    draw.rectangle((left - 3, top - 3, right + 3, image.height), fill="black")
    draw.text(place, mark, fill="white", font=font, anchor="ms")
