"""The rate itself: this year with its interval, what it is compared with, and the gaps."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from overread.charts.sheet import SMALL, Scale, Sheet
from overread.domain.monitoring import Period
from overread.domain.rate_series import Series
from overread.domain.rate_wording import no_rate_text
from overread.domain.record import Booleans, Floats

DASHES, DOTS, LONG_DASHES = (0, (3.2, 1.8)), (0, (1, 1.8)), (0, (7, 3))
BAND_ALPHA, GAP_ALPHA = 0.2, 0.13
_SMALL_SHARE = 0.25
"""A period with less than this share of the usual studies does not set the axis."""
_LABELLED_OVERFLOWS, _WIDE_ENOUGH_TO_LABEL = 3, 5


def column(periods: Sequence[Period], name: str) -> Floats:
    """NaN where there is no value, which breaks a line."""
    return np.array([getattr(period, name) for period in periods], float)


def edges(scale: Scale, periods: Sequence[Period]) -> tuple[Floats, Floats]:
    return (
        scale.x([period.start.toordinal() for period in periods]),
        scale.x([period.end.toordinal() + 1 for period in periods]),
    )


def rate_ceiling(periods: Sequence[Period]) -> float:
    """High enough for every rate that rests on a fair number of studies."""
    tops = [np.nan_to_num(column(periods, "baseline_rate")).max()]
    whole = np.array([not period.partial for period in periods])
    for prefix in ("", "last_year_"):
        studies = column(periods, f"{prefix}studies")
        if studies.any():
            usual = studies[whole & (studies > 0)]
            typical = np.median(usual) if len(usual) else studies.max()
            fair = studies >= _SMALL_SHARE * typical
            tops.append(column(periods, f"{prefix}rate")[fair].max() * 1.12)
            if not prefix:
                highs = column(periods, "high")[fair]
                tops.append(min(highs.max() * 1.04, np.quantile(highs, 0.9) * 1.3))
    return float(min(1.0, max(tops) or 0.1))


def rate_axis(sheet: Sheet, scale: Scale, *, labelled: bool) -> None:
    box, palette = scale.box, sheet.palette
    steps = MaxNLocator(int(np.clip(box.height / 0.28, 3, 7)), steps=[1, 2, 5, 10])
    ticks = [at for at in steps.tick_values(0, scale.ceiling) if at <= scale.ceiling * 1.001]
    levels = scale.y(ticks)
    grid = palette.tint(palette.line, 0.6)
    sheet.strokes((box.left, levels[1:], box.right, levels[1:]), grid, linewidths=0.6, zorder=1)
    sheet.strokes((box.left, box.bottom, box.right, box.bottom), palette.line, linewidths=0.9)
    for tick, level in zip(ticks if labelled else (), levels, strict=False):
        sheet.text(box.left - 0.07, level, f"{round(tick * 100, 6):g}%", ha="right")


def rate_lines(sheet: Sheet, scale: Scale, series: Series) -> set[str]:
    """Returns the names of the legend's entries that it used."""
    periods, palette = series.periods, sheet.palette
    left, right = edges(scale, periods)
    x, room = (left + right) / 2, float(np.median(right - left))
    weight = float(np.interp(room, (0.03, 0.15), (1.1, 2.0)))
    used = _gaps(sheet, scale, periods) | _baseline(sheet, scale, series)

    before = scale.y(column(periods, "last_year_rate"))
    sheet.line(x, before, palette.muted, lw=0.62 * weight, ls=DASHES, zorder=4, gid="last year")
    sheet.marks(x[_alone(before)], before[_alone(before)], palette.muted, "_", ms=5)

    rate = column(periods, "rate")
    y, low, high = (scale.y(column(periods, name)) for name in ("rate", "low", "high"))
    part = np.array([bool(period.partial) for period in periods]) & np.isfinite(rate)
    whole = np.where(part, np.nan, y)
    band = {"color": palette.accent, "alpha": BAND_ALPHA, "lw": 0, "zorder": 3}
    sheet.axes.fill_between(x, low, high, np.isfinite(whole).tolist(), **band)  # type: ignore[arg-type]
    sheet.line(x, whole, palette.accent, lw=weight, zorder=6, solid_capstyle="round", gid="rate")
    dots = np.isfinite(whole) if room > 0.3 else _alone(whole)
    sheet.marks(x[dots], y[dots], palette.accent, "o", ms=2.4 * weight, mew=0)

    # A band needs neighbours, so a lone period has its interval as a whisker.
    bare = part | _alone(whole)
    whiskers = (x[bare], low[bare], x[bare], high[bare])
    sheet.strokes(whiskers, palette.accent, linewidths=0.5 * weight, alpha=0.55, zorder=5)
    # A line to a handful of studies would read as a leap.
    studies = column(periods, "studies")
    alike = np.minimum(studies[:-1], studies[1:]) > _SMALL_SHARE * np.maximum(
        studies[:-1], studies[1:]
    )
    link = (part[:-1] | part[1:]) & alike
    links = (x[:-1][link], y[:-1][link], x[1:][link], y[1:][link])
    sheet.strokes(links, palette.accent, linewidths=0.6 * weight, linestyles=[DOTS], zorder=5)
    over = rate > scale.ceiling
    hollow = {"ms": 2.7 * weight, "mfc": palette.surface, "mew": 0.6 * weight}
    sheet.marks(x[part & ~over], y[part & ~over], palette.accent, "o", gid="part", **hollow)
    _overflows(sheet, scale, x[over], [periods[at] for at in np.flatnonzero(over)])
    beyond = column(periods, "last_year_rate") > scale.ceiling
    sheet.marks(x[beyond], before[beyond], palette.muted, "^", ms=4, mew=0)
    shown = {"rate": np.isfinite(y), "last year": np.isfinite(before), "part": part}
    return used | {name for name, at in {**shown, "over": over | beyond}.items() if at.any()}


def _alone(values: Floats) -> Booleans:
    known = np.pad(np.isfinite(values), 1)
    return np.asarray(known[1:-1] & ~known[:-2] & ~known[2:])


def _overflows(sheet: Sheet, scale: Scale, x: Floats, periods: Sequence[Period]) -> None:
    top, colour = scale.box.top, sheet.palette.accent
    sheet.marks(x, np.full(len(x), top), colour, "^", ms=5.5, mew=0, gid="over")
    few = len(x) <= _LABELLED_OVERFLOWS and (np.diff(x) > 0.8).all()
    if few and scale.box.width > _WIDE_ENOUGH_TO_LABEL:
        for place, period in zip(x, periods, strict=True):
            side = 1 if place < scale.box.left + 0.8 else -1
            ha = "left" if side > 0 else "right"
            counts = f"{period.flagged:,} of {period.studies:,}"
            sheet.text(place + 0.07 * side, top + 0.08, counts, colour, ha=ha)


def _gaps(sheet: Sheet, scale: Scale, periods: Sequence[Period]) -> set[str]:
    used = set()
    for reason, run in groupby(periods, lambda at: at.rate is None and no_rate_text(at)):
        if not reason:
            continue
        used.add("gap")
        left, right = edges(scale, list(run))
        box = scale.box.across(left[0], right[-1])
        sheet.fill(box, sheet.palette.muted, alpha=GAP_ALPHA, zorder=2, gid="gap")
        middle, length = (box.left + box.right) / 2, sheet.width_of(reason) + 0.1
        if box.width > length:
            sheet.text(middle, box.top + 0.2, reason, ha="center")
        elif box.width > 0.1 and box.height > length:
            upright: dict[str, Any] = {
                "rotation": 90,
                "ha": "center",
                "va": "top",
                "size": SMALL - 0.5,
            }
            sheet.text(middle, box.top + 0.07, reason, **upright)
    return used


def _baseline(sheet: Sheet, scale: Scale, series: Series) -> set[str]:
    periods = [
        at for at in series.periods if at.baseline_rate is not None and at.last_year_rate is None
    ]
    if not periods:
        return set()
    colour = sheet.palette.second_series
    for level, run in groupby(periods, lambda period: period.baseline_rate):
        left, right = edges(scale, list(run))
        y = scale.y([level or 0.0] * 2)
        sheet.line(
            (left[0], right[-1]), y, colour, lw=1.1, ls=LONG_DASHES, zorder=4, gid="baseline"
        )
    if (baseline := series.baseline) and baseline.rate.value is not None:
        # Solid over the weeks in which it was measured.
        ends = scale.x((baseline.start.toordinal(), baseline.end.toordinal() + 1))
        y = scale.y([baseline.rate.value] * 2)
        if ends[1] > ends[0]:
            sheet.line(ends, y, colour, lw=1.6, zorder=4, solid_capstyle="butt")
    return {"baseline"}
