"""Dates, with the order of day and month decided by the whole column."""

import re
import sys
from collections import defaultdict
from datetime import date
from functools import lru_cache

from overread.domain.imports import DayOrder
from overread.tables.date_spellings import certain_date, possible_dates, without_time
from overread.tables.parsed import AmbiguousColumn, Parsed, by_row
from overread.tables.table import Column

_Readings = dict[str, dict[DayOrder, date]]
_REMEDY = "Write the dates with the year first, as in 2024-01-31."


class UnknownOrder(AmbiguousColumn):
    def __init__(self, fault: str, possible: list[DayOrder]) -> None:
        """No order is possible in a column that mixes them."""
        super().__init__(f"{fault} {_REMEDY}")
        self.fault, self.possible = fault, possible


def shown_order(column: Column) -> DayOrder | None:
    """None where it makes no difference, as when the years come first in full."""
    days = days_of(column)
    spellings = (text for text in dict.fromkeys(days) if not text[:4].isdecimal())
    alike = {text: readings for text in spellings if (readings := possible_dates(text)[1])}
    orders = _orders(column, days, alike)
    return orders[0] if alike and (len(orders) == 1 or "month_first" not in orders) else None


def read_dates(column: Column, order: DayOrder | None = None) -> Parsed[date]:
    """Without `order`, 01/02/2024 needs another cell, written alike, that shows the order."""
    days = days_of(column)
    meanings = {text: certain_date(text) for text in dict.fromkeys(days)}
    if any(re.fullmatch(r"\d{6}", text) for text in meanings):
        # Among dates such as 240131, 50131 has lost a zero and is no serial number.
        meanings |= {text: None for text in meanings if re.fullmatch(r"\d{5}", text)}
    by_separator: dict[str, _Readings] = defaultdict(dict)
    for text in meanings:
        separator, readings = possible_dates(text)
        if readings:
            by_separator[separator][text] = readings
    _refuse_half_converted(column, days, meanings, by_separator)
    for alike in by_separator.values():
        chosen = order or _orders(column, days, alike)[0]
        meanings |= {text: readings.get(chosen) for text, readings in alike.items()}
    return by_row(days, meanings)


def days_of(column: Column) -> list[str]:
    """Equal days share their memory, which matters among a million times."""
    return list(
        map(lru_cache(4096)(lambda text: sys.intern(str(without_time(text)))), column.texts)
    )


def _orders(column: Column, days: list[str], alike: _Readings) -> list[DayOrder]:
    """Those that fit, which all give the same dates."""
    orders: list[DayOrder] = ["day_first", "month_first", "year_first"]
    witness = ""
    for text, readings in alike.items():
        fitting = [order for order in orders if order in readings]
        if not fitting:
            raise UnknownOrder(
                f"{column.title} mixes orders of day and month: "
                f"{column.quote(days.index(witness))} and {column.quote(days.index(text))}.",
                [],
            )
        if fitting != orders:
            orders, witness = fitting, text
    for text, readings in alike.items():
        first, *others = sorted({readings[order] for order in orders})
        if others:
            raise UnknownOrder(
                f"{column.title} does not show the order of day and month: "
                f"{column.quote(days.index(text))} could be {first} or {others[0]}.",
                orders,
            )
    return orders


def _refuse_half_converted(
    column: Column,
    days: list[str],
    certain: dict[str, date | None],
    by_separator: dict[str, _Readings],
) -> None:
    """A spreadsheet that expects the other order swaps the dates it can, and leaves the rest."""
    left = {text: at for alike in by_separator.values() for text, at in alike.items()}
    converted = {text: day for text, day in certain.items() if day}
    swapped = [text for text, day in converted.items() if day.day != day.month]
    if (
        left
        and swapped
        and all(day.day <= 12 for day in converted.values())
        and not any({"day_first", "month_first"} <= at.keys() for at in left.values())
    ):
        raise AmbiguousColumn(
            f"{column.title} was partly turned into dates by a spreadsheet, which may have swapped "
            f"day and month: compare {column.quote(days.index(swapped[0]))} with "
            f"{column.quote(days.index(next(iter(left))))}. Export it again. {_REMEDY}"
        )
