"""One measure of the inputs: the reference's images beside the current ones."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from overread.charts.canvas import Hotspot
from overread.domain.drift import Difference
from overread.domain.palette import Palette

_BAR = 0.38
_LONGEST_NAME = 26


def drift_bars(difference: Difference, figure: Figure, palette: Palette) -> list[Hotspot]:
    levels = difference.levels
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot()
    sides = (
        ("Reference", [at.reference for at in levels], palette.muted, -_BAR / 2),
        ("Current", [at.current for at in levels], palette.accent, _BAR / 2),
    )
    rows = np.arange(len(levels))
    for name, counts, colour, offset in sides:
        shares = np.array(counts) / max(sum(counts), 1)
        bars = axes.barh(
            rows + offset, shares, _BAR, color=colour, label=f"{name} (n = {sum(counts):,})"
        )
        figures = [f"{at:.1%}" if 0 < min(at, 1 - at) < 0.01 else f"{at:.0%}" for at in shares]
        axes.bar_label(bars, figures, padding=2, fontsize=6.5 if len(levels) > 5 else 7.5)
    axes.set_yticks(rows, [_short(at.name) for at in levels], color=palette.text)
    axes.set_ylim(max(len(levels), 3) - 0.5, -0.5)
    axes.margins(x=0.12)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0, labelsize=7.5)
    figure.legend(loc="outside upper center", ncols=2, fontsize=7.5, handlelength=1)
    return []


def _short(name: str) -> str:
    lines = textwrap.wrap(name, _LONGEST_NAME, max_lines=2, placeholder="…")
    return "\n".join(lines)
