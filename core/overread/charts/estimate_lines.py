"""Estimated performance, month by month."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from overread.charts.canvas import Hotspot
from overread.domain.expectation import RATES, Expected
from overread.domain.palette import Palette

_MOST_TICKS = 7


def estimate_lines(months: Sequence[Expected], figure: Figure, palette: Palette) -> list[Hotspot]:
    """Dashed throughout, as nothing here was measured. A month without an estimate is a gap."""
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot()
    known = {12 * at.start.year + at.start.month - 1: at for at in months if at.start}
    span = range(min(known), max(known) + 1)
    colours = (palette.accent, palette.muted, palette.second_series)
    for (name, title), colour, marker in zip(RATES.items(), colours, "o^s", strict=True):
        rows = [getattr(known[month], name) if month in known else None for month in span]
        value, low, high = np.array(
            [(at.value, at.low, at.high) if at else (None,) * 3 for at in rows], float
        ).T
        axes.errorbar(
            span,
            value,
            (value - low, high - value),
            color=colour,
            marker=marker,
            markersize=3.5,
            linestyle="--",
            linewidth=0.9,
            label=title,
        )
    ticks = span[:: -(-len(span) // _MOST_TICKS)]
    axes.set_xticks(ticks, [f"{month // 12}-{month % 12 + 1:02}" for month in ticks])
    axes.set_xlim(span[0] - 0.6, span[-1] + 0.6)
    axes.set_ylim(0, 1.03)
    axes.set_ylabel("Estimated, with 95% interval")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(length=0, labelsize=7.5)
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=3, fontsize=8)
    return []
