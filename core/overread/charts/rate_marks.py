"""Alerts and events, in lanes above the rate. Those too close to tell apart share a mark."""

from collections.abc import Sequence
from typing import TypeVar

from overread.charts.sheet import Box, Scale, Sheet
from overread.domain.alerts import Alert, AlertStatus
from overread.domain.inventory import Event
from overread.domain.rate_series import Series
from overread.domain.rate_wording import alert_title, event_text
from overread.domain.wording import count

LANE = 0.22
_MARK = 0.085
"""Half the width of a mark."""
_URGENCY: tuple[AlertStatus, ...] = ("open", "acknowledged", "closed")
_SEEN_IN_THE_RATE = ("rate", "case_mix", "volume")
Dated = TypeVar("Dated", Alert, Event)


def within(scale: Scale, items: Sequence[Dated]) -> list[Dated]:
    """An alert is in view if any of its episode is."""
    extents = ((at, _extent(at, scale)) for at in items)
    seen = (at for at, (first, stop) in extents if first < scale.stop and stop > scale.first)
    return sorted(seen, key=lambda at: at.date)


def event_marks(
    sheet: Sheet, scale: Scale, events: Sequence[Event], lane: Box, *, labelled: bool
) -> None:
    palette, y = sheet.palette, (lane.top + lane.bottom) / 2
    groups = _grouped(scale, events)
    places = [x for x, _ in groups]
    faint = 0.55 if len(groups) < 9 else 0.25
    stems = (places, min(y, scale.box.top), places, scale.box.bottom)
    sheet.strokes(stems, palette.muted, linewidths=0.7, alpha=faint, zorder=2)
    sheet.marks(
        places,
        [y] * len(places),
        palette.text,
        "D",
        ms=4.6 if labelled else 3.6,
        mew=0,
        gid="events",
    )
    texts = [event_text(at[0]) if len(at) == 1 else count(len(at), "event") for _, at in groups]
    boxes = _labels(sheet, lane, places, texts if labelled else [""] * len(texts), palette.muted)
    for (_, group), box in zip(groups, boxes, strict=True):
        sheet.offer(tuple(group), box)


def alert_marks(
    sheet: Sheet,
    scale: Scale,
    series: Series,
    lane: Box,
    marked: str | None,
    *,
    labelled: bool,
) -> set[str]:
    """Returns the names of the legend's entries that it used."""
    alerts, y = within(scale, series.alerts), (lane.top + lane.bottom) / 2
    for alert in alerts:
        _episode(sheet, scale, alert, series.is_subject_of(alert), alert.id == marked)
    groups = _grouped(scale, alerts)
    texts = [alert_title(at[0]) if len(at) == 1 else count(len(at), "alert") for _, at in groups]
    places = [x for x, _ in groups]
    texts = texts if labelled else [""] * len(texts)
    boxes, used = _labels(sheet, lane, places, texts, sheet.palette.text), set()
    for (x, group), box in zip(groups, boxes, strict=True):
        status = min((alert.status for alert in group), key=_URGENCY.index)
        if any(scale.first <= at.date.toordinal() <= scale.stop for at in group):
            alert_sign(sheet, x, y, status)
        else:
            # Raised out of view: an arrow says which way.
            arrow = "<" if group[0].date.toordinal() < scale.first else ">"
            sheet.marks([x], [y], _colour(sheet, status), arrow, ms=7, mew=0)
        used.add(str(status))
        sheet.offer(tuple(group), box)
    return used


def alert_sign(sheet: Sheet, x: float, y: float, status: AlertStatus) -> None:
    colour, surface = _colour(sheet, status), sheet.palette.surface
    face, ink = (colour, surface) if status == "open" else (surface, colour)
    sheet.marks([x], [y], colour, "o", ms=10, mfc=face, mew=1, gid="alert")
    if status == "closed":
        sheet.marks([x], [y], ink, "_", ms=4.5, mew=1.2)
    else:
        sheet.marks([x], [y - 0.012], ink, "|", ms=3.6, mew=1.4)
        sheet.marks([x], [y + 0.036], ink, "s", ms=1.4, mew=0)


def _colour(sheet: Sheet, status: AlertStatus) -> str:
    return sheet.palette.muted if status == "closed" else sheet.palette.alert


def _extent(item: Alert | Event, scale: Scale) -> tuple[int, int]:
    day = item.date.toordinal()
    if isinstance(item, Event):
        return day, day + 1
    first = min(day, (item.since or item.date).toordinal())
    return first, max(day + 1, item.until.toordinal() if item.until else scale.stop)


def _episode(sheet: Sheet, scale: Scale, alert: Alert, is_subject: bool, is_marked: bool) -> None:
    """A bar for as long as it lasted, and shading if it is about the very line that is drawn."""
    first, stop = _extent(alert, scale)
    box = scale.box.across(*scale.x((first, alert.until.toordinal() if alert.until else stop)))
    colour = _colour(sheet, alert.status)
    sheet.fill(box.down(box.top - 0.028, box.top), colour, zorder=3, gid="episode")
    if is_marked or (is_subject and alert.kind in _SEEN_IN_THE_RATE):
        sheet.fill(box, colour, alpha=0.15 if is_marked else 0.08, zorder=1.5, gid="shading")
    if is_marked:
        sides = [box.left, box.right]
        sheet.strokes((sides, box.top, sides, box.bottom), colour, linewidths=1, gid="marked")
    if scale.first <= alert.date.toordinal() <= scale.stop:
        x = scale.x(alert.date.toordinal() + 0.5)
        stem = (x, box.top, x, box.bottom)
        sheet.strokes(stem, colour, linewidths=0.7, alpha=0.6, zorder=2)


def _grouped(scale: Scale, items: Sequence[Dated]) -> list[tuple[float, list[Dated]]]:
    groups: list[tuple[float, list[Dated]]] = []
    for item in items:
        x = float(scale.x(item.date.toordinal() + 0.5))
        if groups and x - groups[-1][0] < 2 * _MARK:
            groups[-1][1].append(item)
        else:
            groups.append((x, [item]))
    return groups


def _labels(
    sheet: Sheet, lane: Box, places: Sequence[float], texts: Sequence[str], colour: str
) -> list[Box]:
    """Each beside its mark, on the side with room for it. Returns what each takes up."""
    boxes, taken, y = [], lane.left, (lane.top + lane.bottom) / 2
    limits = [*(x - 2 * _MARK for x in places[1:]), lane.right]
    for x, text, limit in zip(places, texts, limits, strict=False):
        beside = _MARK + 0.035
        after, before = limit - x - beside, x - beside - taken
        leftward = sheet.width_of(text[:80]) > after and before > after
        shown = sheet.fitted(text, min(3.6, before if leftward else after))
        reach = beside + sheet.width_of(shown) if shown else _MARK
        # An event's line may pass behind the words.
        backing = {"facecolor": sheet.palette.surface, "edgecolor": "none", "pad": 1}
        if leftward:
            sheet.text(x - beside, y, shown, colour, ha="right", bbox=backing)
            boxes.append(lane.across(x - reach, x + _MARK))
        else:
            sheet.text(x + beside, y, shown, colour, bbox=backing)
            boxes.append(lane.across(x - _MARK, x + reach))
        taken = boxes[-1].right + _MARK
    return boxes
