"""Dates along the foot of a chart, as many as there is room for."""

from datetime import date

from overread.charts.sheet import SMALL, Scale, Sheet
from overread.domain.monitoring import Step
from overread.domain.rate_wording import MONTHS

HEIGHT = 0.38
_MONTH_ROOM, _DAY_ROOM = 0.42, 0.62
_DAYS_A_MONTH = 30.4
_MOST_DAYS_BY_WEEK = 125


def time_axis(sheet: Sheet, scale: Scale, by: Step, *, one_row: bool = False) -> None:
    ticks, foot = _ticks(scale, by), scale.box.bottom
    places = scale.x([day.toordinal() for day, _ in ticks])
    sheet.strokes((places, foot, places, foot + 0.05), sheet.palette.line, linewidths=0.8)
    year = None
    for x, (day, text) in zip(places, ticks, strict=True):
        if by == "month" and text in MONTHS:
            # A month's point is in its middle, and so is its name.
            x = scale.x(day.toordinal() + _DAYS_A_MONTH / 2)
        if x > scale.box.right - 0.1:
            continue
        if day.year != year and text != str(day.year):
            if one_row:
                text = str(day.year) if text == MONTHS[0] else text
            else:
                sheet.text(
                    x, foot + 0.28, str(day.year), ha="center", weight="bold", size=SMALL - 0.5
                )
        sheet.text(x, foot + 0.13, text, ha="center")
        year = day.year


def _ticks(scale: Scale, by: Step) -> list[tuple[date, str]]:
    days = scale.stop - scale.first
    inches_a_day = scale.box.width / days
    if by == "week" and days <= _MOST_DAYS_BY_WEEK:
        weeks = int(_DAY_ROOM / (7 * inches_a_day)) + 1
        mondays = map(date.fromordinal, range(scale.first, scale.stop, 7 * weeks))
        return [(day, f"{day.day} {MONTHS[day.month - 1]}") for day in mondays]
    needed = _MONTH_ROOM / (_DAYS_A_MONTH * inches_a_day)
    every = next((at for at in (1, 2, 3, 4, 6) if at >= needed), 12 * (int(needed / 12) + 1))
    first, last = date.fromordinal(scale.first), date.fromordinal(scale.stop - 1)
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    starts = (date(at // 12, at % 12 + 1, 1) for at in months if at % every == 0)
    return [
        (day, str(day.year) if every >= 12 else MONTHS[day.month - 1])
        for day in starts
        if day >= first
    ]
