import io
import math
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN
from overread.jobs.gallery_orders import DrawPairs, PngPair
from overread.jobs.image_orders import PreviewShift
from overread.tasks.scoring import preview_shift
from overread_resources import resource_path

_MARK = "SIMULATED"
_NARROWEST_TO_MARK = 192
_MARK_SHARE_OF_WIDTH = 0.05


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
            yield PngPair(_thumbnail(original, side), _thumbnail(shifted, side))
        else:
            yield PngPair(printed(original, simulated=False), printed(shifted, simulated=True))


def printed(picture: Picture, *, simulated: bool) -> bytes:
    """As a PNG that will leave Overread, where a shifted image must not pass for a real one."""
    image = _enlarged(_image(picture))
    return _png(_marked(image) if simulated else image)


def _thumbnail(picture: Picture, side: int) -> bytes:
    image = _image(picture)
    image.thumbnail((side, side))
    return _png(image)


def _image(picture: Picture) -> Image.Image:
    return Image.fromarray(np.rint(picture.displayed() * 255).astype(np.uint8))


def _enlarged(image: Image.Image) -> Image.Image:
    """By repeating pixels, so that the mark can be read on a small model's input."""
    times = math.ceil(_NARROWEST_TO_MARK / image.width)
    return image.resize((image.width * times, image.height * times), Image.Resampling.NEAREST)


def _marked(image: Image.Image) -> Image.Image:
    size = round(image.width * _MARK_SHARE_OF_WIDTH)
    font = ImageFont.truetype(resource_path("fonts/NotoSans-Bold.ttf"), size)
    draw, place = ImageDraw.Draw(image), (image.width / 2, image.height - 3)
    left, top, right, _ = draw.textbbox(place, _MARK, font, anchor="ms")
    draw.rectangle((left - 3, top - 3, right + 3, image.height), fill="black")
    draw.text(place, _MARK, fill="white", font=font, anchor="ms")
    return image


def _png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
