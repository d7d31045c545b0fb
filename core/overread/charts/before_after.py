"""An original and its candidate on each group of test cases, with 95% intervals."""

from collections.abc import Sequence
from itertools import groupby

from matplotlib.figure import Figure

from overread.charts.canvas import Hotspot
from overread.charts.sheet import SMALL, Box, Sheet
from overread.domain import wording
from overread.domain.gate import Change
from overread.domain.gate_wording import measure_text, place_of
from overread.domain.palette import VERDICT_SIGNS, Palette

_METRICS = ("balanced_accuracy", "sensitivity", "specificity")
_TOP, _HEADING, _ROW, _FOOT = 0.26, 0.25, 0.25, 0.24
_NAMES, _FIGURES, _CHANGE = 1.8, 1.15, 1.75
_APART = 0.045


def before_after_height(changes: Sequence[Change]) -> float:
    """In inches, so that no row is squeezed."""
    groups = _groups(changes)
    return _TOP + _HEADING * len(groups) + _ROW * sum(map(len, groups)) + _FOOT


def before_after(changes: Sequence[Change], figure: Figure, palette: Palette) -> list[Hotspot]:
    """The axis is always whole, so that a small change never looks large."""
    sheet = Sheet(figure, palette)
    track = sheet.box.inset(_NAMES, _TOP, _FIGURES + _CHANGE, _FOOT)
    _frame(sheet, track)
    top, unit = track.top, sheet.box.height / before_after_height(changes)
    for group in _groups(changes):
        name = sheet.fitted(_group_title(group[0]), sheet.box.width, bold=True)
        sheet.text(0.02, top + 0.55 * _HEADING * unit, name, palette.text, weight="bold")
        top += _HEADING * unit
        rows = track.down(top, top + _ROW * unit * len(group))
        lines = [rows.left + rows.width * quarter / 4 for quarter in range(5)]
        sheet.strokes((lines, rows.top, lines, rows.bottom), palette.line, linewidths=0.5)
        for change in group:
            _row(sheet, track, top + _ROW * unit / 2, change)
            top += _ROW * unit
    return []


def _groups(changes: Sequence[Change]) -> list[list[Change]]:
    """Of a model with several findings, only the figures over all of them."""
    several = len({at.label for at in changes} - {None}) > 1
    rows = {
        (place_of(at), at.metric): at
        for at in changes
        if at.metric in _METRICS and not (several and at.label)
    }
    places = list(dict.fromkeys(place for place, _ in rows))
    ordered = sorted(
        rows.values(), key=lambda at: (places.index(place_of(at)), _METRICS.index(at.metric))
    )
    return [list(group) for _, group in groupby(ordered, place_of)]


def _group_title(change: Change) -> str:
    return f"{wording.capitalised(place_of(change))}: {wording.sample_size(change.before)}"


def _frame(sheet: Sheet, track: Box) -> None:
    palette, y = sheet.palette, _TOP / 2
    for offset, name, colour, face in (
        (0.05, "Before", palette.muted, palette.surface),
        (0.75, "After", palette.accent, palette.accent),
    ):
        sheet.marks([track.left + offset], [y], colour, "o", mfc=face, ms=5)
        sheet.text(track.left + offset + 0.1, y, name, palette.text)
    sheet.text(track.right + 0.15, y, "Before → after")
    sheet.text(track.right + _FIGURES + 0.1, y, "Change in points (95% interval)", size=7.5)
    for quarter in range(0, 5, 1 if track.width > 2 else 2):
        x = track.left + track.width * quarter / 4
        sheet.text(x, track.bottom + _FOOT / 2, f"{25 * quarter}%", ha="center", size=7.5)


def _row(sheet: Sheet, track: Box, y: float, row: Change) -> None:
    palette, change = sheet.palette, row.change
    sheet.text(0.12, y, measure_text(row.metric, row.label), palette.text)
    fell = change.high is not None and change.high < 0
    after = palette.verdicts["worse"] if fell else palette.accent
    figures = []
    for side, found, level, colour, face in (
        ("before", row.before, y - _APART, palette.muted, palette.surface),
        ("after", row.after, y + _APART, after, after),
    ):
        if found.value is None or found.low is None or found.high is None:
            figures.append("–")
            continue
        low, at, high = (track.left + track.width * x for x in (found.low, found.value, found.high))
        sheet.line([low, high], [level, level], colour, lw=1.6, gid=f"{side} interval")
        sheet.marks([at], [level], colour, "o", mfc=face, ms=5, gid=side)
        figures.append(f"{wording.number(found.value, percent=True)}%")
    sheet.text(track.right + 0.15, y, " → ".join(figures), palette.text)
    words = "not estimable" if change.value is None else wording.change(change, row.metric, "")
    words = sheet.fitted(f"{VERDICT_SIGNS['worse']} {words}" if fell else words, _CHANGE, SMALL)
    sheet.text(track.right + _FIGURES + 0.1, y, words, after if fell else palette.text)
