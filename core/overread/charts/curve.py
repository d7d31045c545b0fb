"""Figures against the level of one shift, with their intervals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from overread.charts.canvas import Hotspot
from overread.domain import catalogue
from overread.domain.audit import Result
from overread.domain.audit_run import Audit
from overread.domain.palette import Palette
from overread.domain.plan import CLEAN, Condition


def curve(
    audit: Audit,
    shift: str,
    label: str,
    metrics: Sequence[str],
    figure: Figure,
    palette: Palette,
    *,
    named: bool = True,
) -> list[Hotspot]:
    info, conditions = catalogue.shift(shift), audit.plan.sweep(shift)
    untested = audit.untested
    width, height = figure.get_size_inches()
    left, bottom, top = 0.5 / width, (0.46 if named else 0.24) / height, 0.3 / height
    axes = figure.add_axes((left, bottom, 0.99 - left, 1 - bottom - top))
    series = zip(metrics, (palette.accent, palette.second_series), "os", strict=False)
    for metric, colour, marker in series:
        rows = [
            None
            if at in untested
            else audit.result(at, label, metric) or audit.result(at, None, metric)
            for at in conditions
        ]
        _plot(axes, rows, metric, colour, marker)
        baseline = rows[conditions.index(CLEAN)]
        if metric in ("sensitivity", "specificity") and baseline and baseline.value is not None:
            limit, floor = baseline.value - audit.plan.tolerance, audit.plan.floor(label, metric)
            if floor is not None and limit < floor <= baseline.value:
                limit = floor
            axes.axhline(limit, color=colour, lw=0.7, ls=(0, (4, 3)))
    axes.set_xticks(range(len(conditions)), [_tick(audit, at) for at in conditions])
    axes.set_xlim(-0.5, len(conditions) - 0.5)
    if named:
        axes.set_xlabel(f"{info.title}, {info.unit}" if info.unit else info.title, size=7.5)
    axes.tick_params(length=0, labelsize=7.5)
    axes.grid(axis="y")
    axes.set_axisbelow(True)
    if catalogue.metric(metrics[0]).percent:
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0.1, fontsize=8)
    step = (0.99 - left) / len(conditions)
    return [
        Hotspot(at, left + position * step, top, step, 1 - bottom - top)
        for position, at in enumerate(conditions)
    ]


def _plot(axes: Axes, rows: list[Result | None], metric: str, colour: str, marker: str) -> None:
    # What cannot be estimated is a gap in the line.
    value, low, high = np.array(
        [(row.value, row.low, row.high) if row else (None,) * 3 for row in rows], dtype=float
    ).T
    positions = np.arange(len(rows))
    title = catalogue.metric(metric).title + (" (not estimable)" if np.isnan(value).all() else "")
    axes.fill_between(positions, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.vlines(positions, low, high, color=colour, linewidth=0.8)
    axes.plot(positions, value, color=colour, marker=marker, markersize=4, label=title)


def _tick(audit: Audit, condition: Condition) -> str:
    if condition == CLEAN:
        return "none"
    text = "applied" if condition.level is None else f"{condition.level:g}".replace("-", "−")
    if condition in audit.untested:
        return f"{text} untested"
    return text if audit.plan.is_plausible(condition, audit.model.card.modality) else f"{text} *"
