"""Shift by level: a tile for each test, with the model that did better and by how much."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from overread.charts.canvas import Hotspot
from overread.domain import catalogue
from overread.domain.comparison import ComparedCell, Outcome
from overread.domain.comparison_wording import signed_thousandths
from overread.domain.palette import Palette

# In inches.
ROW_HEIGHT = 0.5
_TITLE_WIDTH = 1.5
_GAP = 0.035
_NARROW_TILE = 0.9
_WORDS: dict[Outcome, str] = {
    "a_better": "A better",
    "b_better": "B better",
    "a_better_in_part": "A in part",
    "b_better_in_part": "B in part",
    "trade": "trade",
    "likely_trade": "trade?",
    "similar": "alike",
    "inconclusive": "too few",
}


def difference_map(
    rows: list[list[ComparedCell]], columns: int, figure: Figure, palette: Palette
) -> list[Hotspot]:
    width, height = figure.get_size_inches()
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    across = (width - _TITLE_WIDTH) / max(4, columns)
    down = min(height / len(rows), 1.3 * ROW_HEIGHT)
    for row, cells in enumerate(rows):
        shift, middle = catalogue.shift(cells[0].shift), (row + 0.5) * down
        size = 8.5 * min(1, 23 / len(shift.title))
        axes.text(0, middle, shift.title, va="bottom" if shift.unit else "center", size=size)
        axes.text(0, middle + 0.02, shift.unit, va="top", size=7, color=palette.muted)
        for column, cell in enumerate(cells):
            box = (_TITLE_WIDTH + column * across, row * down, across - _GAP, down - _GAP)
            _tile(axes, cell, box, palette)
    return []


def _tile(
    axes: Axes, cell: ComparedCell, box: tuple[float, float, float, float], palette: Palette
) -> None:
    left, top, width, height = box
    axes.add_patch(Rectangle((left, top), width, height, facecolor=_colour(cell, palette), lw=0))
    level = "" if cell.level is None else f"{cell.level:g}".replace("-", "−")
    level += "" if cell.plausible else "*"
    heading = ": ".join(filter(None, (level, _WORDS.get(cell.verdict))))
    centre, scale = left + width / 2, min(1, width / _NARROW_TILE)
    axes.text(
        centre,
        top + 0.22 * height,
        heading,
        ha="center",
        va="center",
        weight="bold",
        size=8 * scale,
    )
    for share, line in zip((0.54, 0.8), _figures(cell), strict=True):
        axes.text(centre, top + share * height, line, ha="center", va="center", size=7 * scale)


def _figures(cell: ComparedCell) -> list[str]:
    if cell.errors:
        values = ((each.difference.value, each.error) for each in cell.errors)
        return ["" if at is None else f"{signed_thousandths(-at)} {error}" for at, error in values]
    flips = cell.of("flip_rate")
    same, a, b = (round(1000 * (at.value or 0)) for at in (cell.agreement, flips.a, flips.b))
    return [f"{1000 - same:,} disagree", f"A {a:,}, B {b:,}"]


def _colour(cell: ComparedCell, palette: Palette) -> str:
    colours: dict[Outcome, tuple[str, float]] = {
        "a_better": (palette.accent, 0.45),
        "a_better_in_part": (palette.accent, 0.24),
        "b_better": (palette.second_series, 0.45),
        "b_better_in_part": (palette.second_series, 0.24),
        "trade": (palette.alert, 0.36),
        "likely_trade": (palette.alert, 0.2),
        # Not the green of "holds": two models that both miss everything are alike.
        "similar": (palette.muted, 0.24),
        "inconclusive": (palette.muted, 0.1),
        "unlabelled": (palette.muted, 0.1 + 0.4 * (1 - (cell.agreement.value or 0))),
    }
    return palette.tint(*colours[cell.verdict])
