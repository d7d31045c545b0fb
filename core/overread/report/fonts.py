"""Embedded fonts, and users' text made safe for ReportLab's markup."""

from functools import cache
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

import matplotlib
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from overread_resources import resource_path

REGULAR, BOLD, MONO = "NotoSans", "NotoSans-Bold", "DejaVuSansMono"
_FALLBACKS = ("DejaVuSans", "DroidSansFallback")


@cache
def register_fonts() -> dict[str, frozenset[int]]:
    """The characters that each font can draw."""
    dejavu = Path(matplotlib.get_data_path(), "fonts", "ttf")
    files = {
        REGULAR: resource_path("fonts/NotoSans-Regular.ttf"),
        BOLD: resource_path("fonts/NotoSans-Bold.ttf"),
        MONO: dejavu / "DejaVuSansMono.ttf",
        "DejaVuSans": dejavu / "DejaVuSans.ttf",
        "DroidSansFallback": resource_path("fonts/DroidSansFallback.ttf"),
    }
    coverage = {}
    for name, path in files.items():
        font = TTFont(name, str(path))
        pdfmetrics.registerFont(font)
        coverage[name] = frozenset(font.face.charToGlyph)
    return coverage


def markup(text: str, font: str = REGULAR) -> str:
    """Plain text as markup. A character that no font has is printed as its code, not dropped."""
    coverage = register_fonts()

    def font_for(character: str) -> str | None:
        return next(
            (each for each in (font, *_FALLBACKS) if ord(character) in coverage[each]), None
        )

    parts = []
    for name, run in groupby(" ".join(text.split()), font_for):
        if name is None:
            parts += [f"[U+{ord(character):04X}]" for character in run]
        else:
            safe = escape("".join(run))
            parts.append(safe if name == font else f'<font name="{name}">{safe}</font>')
    return "".join(parts)
