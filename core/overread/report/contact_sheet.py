"""Shifts side by side: a row for each, from the original to its severest level."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from overread.domain.palette import DARK
from overread.domain.picture import Picture
from overread_resources import resource_path

TILE = 224
_GAP, _MARGIN, _HEADER, _HEADING, _CAPTION, _FRAME = 8, 16, 64, 40, 28, 3
_ROW = _HEADING + TILE + _CAPTION
_FEWEST_COLUMNS = 4
_JPEG_QUALITY = 80


@dataclass(frozen=True)
class Tile:
    picture: Picture
    caption: str
    everyday: bool = True
    changed: bool = True


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    unit: str
    original: Picture
    tiles: Sequence[Tile]


def sheet_bytes(rows: Sequence[Row], form: str) -> bytes:
    columns = max(_FEWEST_COLUMNS, *(1 + len(row.tiles) for row in rows))
    size = (2 * _MARGIN + columns * (TILE + _GAP) - _GAP, _HEADER + len(rows) * _ROW + _MARGIN)
    sheet = Image.new("RGB", size, DARK.background)
    pen = ImageDraw.Draw(sheet)
    about = f"Simulated on a finished image of {TILE} px, from mild to severe."
    pen.text((_MARGIN, 10), about, DARK.muted, _font(17))
    key = "A frame and * mark a level beyond everyday variation."
    pen.text((_MARGIN, 34), key, DARK.alert, _font(17))
    for down, row in enumerate(rows):
        top = _HEADER + down * _ROW + _HEADING
        title = _font(20, "Bold")
        pen.text((_MARGIN, top - 9), row.title, DARK.text, title, "ls")
        beside = _MARGIN + pen.textlength(row.title, title) + 16
        detail = f"{row.name}  ·  {row.unit}" if row.unit else row.name
        pen.text((beside, top - 9), detail, DARK.muted, _font(17), "ls")
        for across, tile in enumerate([Tile(row.original, "original"), *row.tiles]):
            _place(sheet, tile, _MARGIN + across * (TILE + _GAP), top)
    buffer = io.BytesIO()
    sheet.save(buffer, form, **({"quality": _JPEG_QUALITY} if form == "JPEG" else {}))
    return buffer.getvalue()


def _place(sheet: Image.Image, tile: Tile, left: int, top: int) -> None:
    pixels = np.rint(tile.picture.displayed() * 255).astype(np.uint8)
    sheet.paste(Image.fromarray(pixels), (left, top))
    pen, caption, colour = ImageDraw.Draw(sheet), tile.caption, DARK.text
    if not tile.changed:
        caption, colour = f"{caption}: no effect", DARK.muted
    elif not tile.everyday:
        caption, colour = f"{caption} *", DARK.alert
        around = (left - _FRAME, top - _FRAME, left + TILE + _FRAME - 1, top + TILE + _FRAME - 1)
        pen.rectangle(around, outline=colour, width=_FRAME - 1)
    size = next((at for at in range(17, 9, -1) if pen.textlength(caption, _font(at)) <= TILE), 9)
    pen.text((left + TILE / 2, top + TILE + 22), caption, colour, _font(size), "ms")


@cache
def _font(size: int, weight: str = "Regular") -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(resource_path(f"fonts/NotoSans-{weight}.ttf"), size)
