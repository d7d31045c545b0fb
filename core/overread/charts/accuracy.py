"""One finding's ROC curve with its operating point, and its calibration."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from overread.charts.canvas import Hotspot
from overread.domain import wording
from overread.domain.acceptance import Acceptance, Curves, Measured
from overread.domain.palette import Palette

_DASHED = (0, (4, 3))


def roc(test: Acceptance, label: str, figure: Figure, palette: Palette) -> list[Hotspot]:
    axes = _axes(figure, palette, "False flags, of studies without the finding", "Sensitivity")
    auroc, points = test.result(label, "auroc"), _curves(test, label).roc
    if points:
        axes.plot(*np.array(points).T, color=palette.accent, linewidth=1.6, label="All thresholds")
    _title(axes, "AUROC", auroc)
    found, cleared = (test.result(label, metric) for metric in ("sensitivity", "specificity"))
    if found.value is not None and cleared.value is not None:
        axes.errorbar(
            1 - cleared.value,
            found.value,
            xerr=_reach(cleared)[::-1],
            yerr=_reach(found),
            fmt="o",
            color=palette.second_series,
            markersize=5,
            linewidth=1.2,
            label="As tested, with 95% intervals",
        )
    elif not points:
        _say_why(axes, auroc, palette)
    _bars(axes, test, label, palette)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right", fontsize=7.5, borderaxespad=0.2)
    return []


def calibration(test: Acceptance, label: str, figure: Figure, palette: Palette) -> list[Hotspot]:
    axes = _axes(figure, palette, "Mean score, in ten bands", "Studies with the finding")
    axes.xaxis.set_major_formatter("{x:.1f}")
    error, bands = test.result(label, "ece"), _curves(test, label).calibration
    _title(axes, "Calibration error", error)
    if not bands:
        _say_why(axes, error, palette)
        return []
    scores = [band.mean_score for band in bands]
    shares = np.array(
        [(at.observed.value, at.observed.low, at.observed.high) for at in bands], float
    )
    axes.vlines(scores, shares[:, 1], shares[:, 2], color=palette.accent, linewidth=1)
    axes.plot(scores, shares[:, 0], "o-", color=palette.accent, markersize=4, linewidth=0.8)
    return []


def _curves(test: Acceptance, label: str) -> Curves:
    return next(each for each in test.curves if each.label == label)


def _axes(figure: Figure, palette: Palette, across: str, up: str) -> Axes:
    width, height = figure.get_size_inches()
    left, bottom, top = 0.62 / width, 0.44 / height, 0.28 / height
    axes = figure.add_axes((left, bottom, 1 - 0.12 / width - left, 1 - bottom - top))
    axes.plot((0, 1), (0, 1), color=palette.line, linewidth=1, linestyle=_DASHED)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(length=0, labelsize=7.5)
    axes.grid()
    axes.set_axisbelow(True)
    return axes


def _title(axes: Axes, name: str, figure: Measured) -> None:
    value = "not estimable"
    if figure.value is not None:
        value = f"{wording.figure(figure, figure.metric)}, n = {figure.n:,}"
    axes.set_title(f"{name} {value}", loc="left", fontsize=8)


def _say_why(axes: Axes, figure: Measured, palette: Palette) -> None:
    why = textwrap.fill(f"Not drawn: {figure.not_estimable}.", 30)
    box = {"facecolor": palette.surface, "linewidth": 0}
    axes.text(0.5, 0.5, why, ha="center", va="center", color=palette.muted, bbox=box)


def _reach(figure: Measured) -> list[list[float]]:
    value, low, high = np.array([figure.value, figure.low, figure.high], float)
    return [[value - low], [high - value]]


def _bars(axes: Axes, test: Acceptance, label: str, palette: Palette) -> None:
    """Shades the corner in which the criteria on sensitivity and specificity are met."""
    floors = [at.criterion for at in test.criteria if at.label == label and at.criterion.is_floor]
    found, cleared = (
        max((each.bar for each in floors if each.metric == metric), default=0)
        for metric in ("sensitivity", "specificity")
    )
    if found or cleared:
        colour = palette.verdicts["holds"]
        axes.fill_between(
            (0, 1 - cleared), found, 1, color=colour, alpha=0.18, linewidth=0, label="Required"
        )
