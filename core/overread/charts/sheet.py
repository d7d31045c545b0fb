"""Drawing in inches from the top left. One set of axes for many panels keeps a chart quick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from numpy.typing import ArrayLike

from overread.charts.canvas import Hotspot
from overread.domain.palette import Palette
from overread.domain.record import Floats

SMALL = 8.0
_LONGEST_TEXT, _FEWEST_LETTERS = 240, 7


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        return Box(self.left + left, self.top + top, self.right - right, self.bottom - bottom)

    def across(self, left: float, right: float) -> "Box":
        return replace(self, left=float(left), right=float(right))

    def down(self, top: float, bottom: float) -> "Box":
        return replace(self, top=top, bottom=bottom)


@dataclass(frozen=True)
class Scale:
    """Days across a box, and values up it from zero."""

    box: Box
    first: int
    stop: int
    """The day after the last, as `date.toordinal` gives it."""
    ceiling: float = 1.0

    def x(self, days: ArrayLike) -> Floats:
        share = (np.asarray(days, float) - self.first) / (self.stop - self.first)
        return np.asarray(self.box.left + share.clip(0, 1) * self.box.width)

    def y(self, values: ArrayLike) -> Floats:
        share = np.asarray(values, float) / self.ceiling
        return np.asarray(self.box.bottom - share.clip(0, 1) * self.box.height)


class Sheet:
    def __init__(self, figure: Figure, palette: Palette) -> None:
        width, height = figure.get_size_inches()
        self.box, self.palette = Box(0, 0, width, height), palette
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self.axes.set_axis_off()
        self.hotspots: list[Hotspot] = []
        self._dpi = figure.dpi

    def text(self, x: ArrayLike, y: ArrayLike, text: str, colour: str = "", **style: Any) -> None:
        style = {"size": SMALL, "va": "center_baseline", "zorder": 9, **style}
        place = float(np.asarray(x)), float(np.asarray(y))
        if text:
            self.axes.text(*place, text, color=colour or self.palette.muted, **style)

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, **style: Any) -> None:
        self.axes.plot(x, y, color=colour, scalex=False, scaley=False, clip_on=False, **style)

    def marks(self, x: ArrayLike, y: ArrayLike, colour: str, marker: str, **style: Any) -> None:
        if np.size(x):
            self.line(x, y, colour, ls="", marker=marker, **{"zorder": 7, **style})

    def strokes(self, ends: Sequence[ArrayLike], colour: str, **style: Any) -> None:
        """Straight lines, from the columns x0, y0, x1 and y1."""
        segments = np.stack(np.broadcast_arrays(*ends), axis=-1).reshape(-1, 2, 2)
        if len(segments):
            lines = LineCollection(list(segments), colors=colour, **style)
            self.axes.add_collection(lines, autolim=False)

    def bars(self, edges: Sequence[ArrayLike], colour: str, **style: Any) -> None:
        """Rectangles, from the columns left, top, right and bottom."""
        left, top, right, bottom = np.broadcast_arrays(*edges)
        corners = np.stack([left, top, right, top, right, bottom, left, bottom], -1)
        if corners.size:
            style = {"linewidths": 0, "facecolors": colour, **style}
            shapes = PolyCollection(list(corners.reshape(-1, 4, 2)), **style)
            self.axes.add_collection(shapes, autolim=False)

    def fill(self, box: Box, colour: str, **style: Any) -> None:
        self.bars((box.left, box.top, box.right, box.bottom), colour, **style)

    def width_of(self, text: str, size: float = SMALL, *, bold: bool = False) -> float:
        return _width(text, size, bold, self._dpi)

    def fitted(self, text: str, room: float, size: float = SMALL, *, bold: bool = False) -> str:
        """On one line, cut short if need be. Empty if too little would be left to read.

        Bold text is a name, and names often differ only at the end, so that is kept.
        """
        whole = shown = " ".join(text.split())[:_LONGEST_TEXT]
        kept = len(whole)
        while shown and (width := self.width_of(shown, size, bold=bold)) > room:
            kept = min(kept - 1, int(kept * room / width))
            tail = kept // 2 if bold else 0
            shown = f"{whole[: kept - tail].rstrip()}…{whole[len(whole) - tail :].lstrip()}"
            shown = shown if kept >= (2 if bold else _FEWEST_LETTERS) else ""
        return shown

    def offer(self, key: object, box: Box, level: float | None = None) -> None:
        """Makes a part of the picture answer to the pointer. The first offered is on top."""
        width, height = self.box.width, self.box.height
        shares = (box.left / width, box.top / height, box.width / width, box.height / height)
        self.hotspots.append(Hotspot(key, *shares, None if level is None else level / height))


@lru_cache(1024)
def _width(text: str, size: float, bold: bool, dpi: float) -> float:
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    renderer: RendererBase = RendererAgg(1, 1, dpi)  # type: ignore[no-untyped-call]
    return float(renderer.get_text_width_height_descent(text, font, False)[0] / dpi)
