"""The day of each study, and the moment at which its result was issued."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np

from overread.domain.imports import DayOrder, Question
from overread.domain.record import Booleans, Integers
from overread.domain.results import EPOCH, UNDATED
from overread.feeds.sheet import Sheet
from overread.tables.dates import UnknownOrder, days_of, read_dates, shown_order
from overread.tables.parsed import AmbiguousColumn, Parsed
from overread.tables.table import Column
from overread.tables.vocabulary import is_missing

_SECONDS_A_DAY = 86_400
_CLOCK = re.compile(r"(\d\d?)[:h](\d\d)(?::(\d\d))?(?:[.,]\d+)? ?(?:([ap])\.? ?m\b)?", re.I)
_COMPACT = re.compile(r"\d{8}[T_ ]?(\d\d)(\d\d)(\d\d)?()")
_SERIAL = re.compile(r"\d{5}[.,](\d+)")


def study_days(sheet: Sheet) -> Integers:
    column = sheet.column("study_date")
    if column is None or all(map(is_missing, column.texts)):
        return np.full(len(sheet), UNDATED, np.int32)
    days = _ordinals(_dates(sheet, column))
    lacking = np.flatnonzero(days == UNDATED)
    blank = [row for row in lacking.tolist() if not column.texts[row]]
    sheet.refused.add(blank, lambda row: f"it has no date under '{column.name}'")
    order = sheet.layout.date_order
    sheet.refuse_cells(column, lacking, "a date" + f" with the {_spoken(order)}" * bool(order))
    sheet.refuse_cells(column, np.flatnonzero(_are_placeholders(days)), "a plausible study date")
    return days


def _are_placeholders(days: Integers) -> Booleans:
    """One would stretch the chart over decades. A file that is all in the future was shifted."""
    distinct = np.unique(days[days > EPOCH])
    beyond = distinct[1:][(np.diff(distinct) > 366) & (distinct[1:] > date.today().toordinal())]
    odd = (days != UNDATED) & (days <= EPOCH + 1)
    if len(beyond) and np.median(days) <= date.today().toordinal():
        odd |= days >= beyond[0]
    return np.asarray(odd)


def issue_times(sheet: Sheet) -> Integers:
    """A time without a zone is taken as written: only the order of a feed's times matters."""
    column = sheet.column("issued")
    if column is None:
        return np.zeros(len(sheet), np.int64)
    parsed = _dates(sheet, column)
    sheet.note_unreadable(column, parsed.unreadable, "time of issue")
    pairs = zip(column.texts, parsed.values, strict=True)
    return np.fromiter((max(_moment(*pair), 0) for pair in pairs), np.int64, len(sheet))


def _ordinals(parsed: Parsed[date]) -> Integers:
    return np.fromiter((day.toordinal() if day else UNDATED for day in parsed.values), np.int32)


def _spoken(order: DayOrder | None) -> str:
    return (order or "").replace("_", " ")


def _dates(sheet: Sheet, column: Column) -> Parsed[date]:
    """What the user says counts first, then what the column shows, then what was so last time."""
    column = replace(column, texts=days_of(column))
    given, remembered = sheet.layout.date_order, sheet.remembered.date_order
    try:
        shown = shown_order(column)
    except UnknownOrder as doubt:
        shown = given or (remembered if remembered in doubt.possible else None)
        if shown is None:
            choices = " or ".join(doubt.possible or ("day_first", "month_first"))
            message = f"{doubt.fault} Say which is meant, with --date-order {choices}."
            raise Question(message, "date_order") from doubt
        if doubt.possible and shown not in doubt.possible:
            shown = doubt.possible[0]
    if given and shown and shown != given:
        raise Question(
            f"{column.title} has dates that can only be read with the {_spoken(shown)}, not the "
            f"{_spoken(given)}. Leave --date-order out, or give --date-order {shown}.",
            "date_order",
        )
    if shown and remembered and shown != remembered and not given:
        sheet.warnings.append(
            f"These dates have the {_spoken(shown)}, but the tool's last table was read with the "
            f"{_spoken(remembered)}. If that was wrong, import it again with --date-order {shown}."
        )
    sheet.settle(date_order=shown or given)
    try:
        return read_dates(column, shown)
    except AmbiguousColumn as doubt:
        raise Question(str(doubt)) from doubt


def _moment(text: str, day: date | None) -> int:
    if day is None:
        return 0
    midnight = (day.toordinal() - EPOCH) * _SECONDS_A_DAY
    if compact := _COMPACT.match(text):
        zone = re.search(r"([-+]\d\d)(\d\d)$", text)
        offset = int(zone[1]) * 3600 + int(zone[1][0] + zone[2]) * 60 if zone else 0
        return midnight + _seconds(compact) - offset
    if serial := _SERIAL.fullmatch(text):
        return midnight + round(float(f"0.{serial[1]}") * _SECONDS_A_DAY)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        clock = _CLOCK.search(text, 6)
        return midnight + (_seconds(clock) if clock else 0)
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _seconds(clock: re.Match[str]) -> int:
    hours, minutes, seconds, half = clock.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    return hour * 3600 + int(minutes) * 60 + int(seconds or 0)
