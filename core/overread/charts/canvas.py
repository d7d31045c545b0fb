"""Drawing a chart the same way for the window and the report."""

import io
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from overread.domain.palette import Palette
from overread_resources import resource_path

# Matplotlib's settings are global, and the window may draw while an export does.
_DRAWING = threading.Lock()
_PICTURE_DPI = 220


@dataclass(frozen=True)
class Hotspot:
    """A part that stands for its key, in fractions of the image from its top left."""

    key: object
    left: float
    top: float
    width: float
    height: float
    level: float | None = None
    """How far down the image its value is plotted, if it has one."""


@dataclass(frozen=True)
class Chart:
    png: bytes
    hotspots: tuple[Hotspot, ...]


Drawing = Callable[[Figure, Palette], list[Hotspot]]


def render(draw: Drawing, inches: tuple[float, float], dpi: float, palette: Palette) -> Chart:
    with _DRAWING:
        png = {"format": "png", "pil_kwargs": {"compress_level": 1}}
        return Chart(*_render(draw, inches, dpi, palette, png))


def render_pdf(draw: Drawing, inches: tuple[float, float], palette: Palette) -> bytes:
    """One page, of vectors."""
    with _DRAWING:
        return _render(draw, inches, _PICTURE_DPI, palette, {"format": "pdf"})[0]


def _render(
    draw: Drawing, inches: tuple[float, float], dpi: float, palette: Palette, how: dict[str, Any]
) -> tuple[bytes, tuple[Hotspot, ...]]:
    _register_fonts()
    with matplotlib.rc_context(
        {
            "font.family": ["Noto Sans", "DejaVu Sans", "Droid Sans Fallback"],
            "font.size": 8.5,
            "text.parse_math": False,
            "text.color": palette.text,
            "axes.facecolor": palette.surface,
            "axes.edgecolor": palette.line,
            "axes.labelcolor": palette.muted,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.color": palette.line,
            "grid.linewidth": 0.5,
            "xtick.color": palette.muted,
            "ytick.color": palette.muted,
            "legend.frameon": False,
        }
    ):
        figure = Figure(figsize=inches, dpi=dpi, facecolor=palette.surface)
        FigureCanvasAgg(figure)
        hotspots = draw(figure, palette)
        buffer = io.BytesIO()
        figure.savefig(buffer, **how)
    return buffer.getvalue(), tuple(hotspots)


@cache
def _register_fonts() -> None:
    # It warns on every start that the CJK font has no bold.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    for font in resource_path("fonts").glob("*.ttf"):
        font_manager.fontManager.addfont(font)
