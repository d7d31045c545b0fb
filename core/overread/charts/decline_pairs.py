"""One finding's figures in the reference and in the current set."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from overread.charts.canvas import Hotspot
from overread.domain.decline import Compared
from overread.domain.decline_wording import METRIC_TITLES
from overread.domain.palette import Palette
from overread.domain.wording import number

_APART = 0.17


def decline_pairs(results: Sequence[Compared], figure: Figure, palette: Palette) -> list[Hotspot]:
    """The axis is always whole, so that a small change never looks large."""
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot()
    rows = [row for row in results if row.metric != "auroc"]
    for place, row in enumerate(rows):
        now = palette.verdicts["breaks"] if row.verdict == "declined" else palette.accent
        for found, y, colour, face in (
            (row.reference, place - _APART, palette.muted, palette.surface),
            (row.current, place + _APART, now, now),
        ):
            words = "not estimable"
            if found.value is not None and found.low is not None and found.high is not None:
                axes.plot([found.low, found.high], [y, y], color=colour, linewidth=2)
                axes.plot(found.value, y, "o", color=colour, mfc=face, ms=6, clip_on=False)
                words = f"{number(found.value, percent=True)}%"
            axes.text(1.02, y, words, color=colour, va="center", fontsize=8)
    axes.set_yticks(range(len(rows)), [METRIC_TITLES[row.metric] for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(length=0)
    axes.tick_params("y", labelcolor=palette.text)
    axes.grid(axis="x")
    keys = [
        Line2D([], [], color=palette.muted, marker="o", mfc=palette.surface, label="Reference"),
        Line2D([], [], color=palette.accent, marker="o", label="Current"),
    ]
    if any(row.verdict == "declined" for row in rows):
        fallen = palette.verdicts["breaks"]
        keys.append(Line2D([], [], color=fallen, marker="o", label="Current, declined"))
    figure.legend(handles=keys, loc="outside upper center", ncols=3, fontsize=8)
    return []
