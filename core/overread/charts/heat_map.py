"""Shift by level: a tile for each test, with its verdict and what it costs."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from overread.charts.canvas import Hotspot
from overread.domain import audit_wording, catalogue
from overread.domain.audit import Cell
from overread.domain.palette import VERDICT_SIGNS, Palette

# In inches.
ROW_HEIGHT = 0.42
_TITLE_WIDTH = 1.6
_GAP = 0.035
_NARROW_TILE = 0.74
_LINE = 0.125

_TITLE_LETTERS, _UNIT_LETTERS = 25, 32


def heat_map(
    rows: list[list[Cell]], figure: Figure, palette: Palette, columns: int = 0
) -> list[Hotspot]:
    """`columns` lines up the pieces of a map that is drawn in several."""
    width, height = figure.get_size_inches()
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    across = (width - _TITLE_WIDTH) / max(4, columns, *map(len, rows))
    down = min(height / len(rows), 1.4 * ROW_HEIGHT)
    hotspots = []
    for row, cells in enumerate(rows):
        _title(axes, cells[0].shift, (row + 0.5) * down - _GAP / 2, palette)
        for column, cell in enumerate(cells):
            box = (_TITLE_WIDTH + column * across, row * down, across - _GAP, down - _GAP)
            _tile(axes, cell, box, palette)
            left, top, wide, tall = box
            hotspots.append(
                Hotspot(cell.condition, left / width, top / height, wide / width, tall / height)
            )
    return hotspots


def _title(axes: Axes, shift: str, middle: float, palette: Palette) -> None:
    info = catalogue.shift(shift)
    lines = [(at, 8.2, palette.text) for at in textwrap.wrap(info.title, _TITLE_LETTERS)]
    lines += [(at, 6.8, palette.muted) for at in textwrap.wrap(info.unit, _UNIT_LETTERS)]
    for position, (words, size, colour) in enumerate(lines):
        down = middle + (position - (len(lines) - 1) / 2) * _LINE
        axes.text(0, down, words, va="center_baseline", size=size, color=colour)


def _tile(axes: Axes, cell: Cell, box: tuple[float, float, float, float], palette: Palette) -> None:
    left, top, width, height = box
    harm = -(cell.change.value or 0.0)
    strength = {"breaks": 0.25 + 0.35 * harm, "worse": 0.28}.get(cell.verdict, 0.13)
    colour = palette.tint(palette.verdicts[cell.verdict], strength)
    axes.add_patch(Rectangle((left, top), width, height, facecolor=colour, linewidth=0))
    level = "" if cell.level is None else f" {cell.level:g}".replace("-", "−")
    heading = f"{VERDICT_SIGNS[cell.verdict]}{level}{'' if cell.plausible else ' *'}"
    centre, middle = left + width / 2, top + height / 2
    scale = min(1, width / _NARROW_TILE)
    axes.text(centre, middle, heading, ha="center", va="bottom", weight="bold", size=8.5 * scale)
    detail = f"+{round(harm * 1000):,} {cell.error}"
    if cell.verdict == "holds":
        detail = "holds"
    elif cell.verdict == "inconclusive":
        detail = f"{detail}?" if harm > 0 else "too few cases"
    if cell.stopped_early:
        axes.text(
            left + width - 0.025,
            top + 0.025,
            audit_wording.SAMPLE_SIGN,
            ha="right",
            va="top",
            size=6,
        )
    axes.text(centre, middle + 0.025, detail, ha="center", va="top", size=7 * scale)
