"""How many studies there were, and what became of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from overread.charts.rate_lines import column, edges
from overread.charts.sheet import Scale, Sheet
from overread.domain.monitoring import Period
from overread.domain.palette import Palette


def outcome_styles(palette: Palette) -> dict[str, tuple[str, dict[str, Any]]]:
    """From the foot up. They differ in lightness or pattern as well as in hue."""
    return {
        "analysed": (palette.tint(palette.accent, 0.36), {}),
        "indeterminate": (palette.tint(palette.text, 0.8), {}),
        "failed": (palette.verdicts["breaks"], {}),
        "no_result": ("none", {"hatch": "//////", "edgecolors": palette.muted}),
    }


def volume_ceiling(periods: Sequence[Period]) -> float:
    return 1.08 * max(1, *(max(at.eligible, at.last_year_studies) for at in periods))


def volume_axis(sheet: Sheet, scale: Scale) -> None:
    ticks = MaxNLocator(3, steps=[1, 2, 2.5, 5, 10], integer=True).tick_values(0, scale.ceiling)
    top = max(at for at in ticks if at <= scale.ceiling)
    for tick in (0, top):
        text = f"{tick / 1000:g}k" if tick >= 10_000 else f"{tick:,.0f}"
        sheet.text(scale.box.left - 0.07, scale.y(tick), text, ha="right")
    box = scale.box
    sheet.strokes((box.left - 0.04, scale.y(top), box.left, scale.y(top)), sheet.palette.line)


def volume_bars(sheet: Sheet, scale: Scale, periods: Sequence[Period]) -> set[str]:
    """Returns the names of the legend's entries that it used."""
    box, palette = scale.box, sheet.palette
    left, right = edges(scale, periods)
    gap = np.where(right - left > 0.06, np.maximum(0.012, 0.09 * (right - left)), 0)
    used, below = set(), np.zeros(len(periods))
    for name, (colour, style) in outcome_styles(palette).items():
        counts = column(periods, name)
        if (some := counts > 0).any():
            sides = (left + gap, scale.y(below + counts), right - gap, scale.y(below))
            bars = [side[some] for side in sides]
            # Snapped to pixels, a thin slice would be either doubled or lost.
            sheet.bars(bars, colour, gid=name, zorder=3, snap=False, **style)
            used.add(name)
        below += counts
    before = column(periods, "last_year_studies")
    if before.any():
        steps = np.repeat(scale.y(np.where(before > 0, before, np.nan)), 2)
        sheet.line(np.c_[left, right].ravel(), steps, palette.muted, lw=0.7, alpha=0.55, zorder=4)
        used.add("volume last year")
    sheet.strokes((box.left, box.bottom, box.right, box.bottom), palette.line, linewidths=0.9)
    return used
