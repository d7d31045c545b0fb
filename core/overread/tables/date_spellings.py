"""The dates that one cell could stand for."""

import re
import unicodedata
from datetime import date, timedelta

from overread.domain.imports import DayOrder

_YEARS = range(1901, 2300)
"""Placeholders such as 1900 and 9999 lie outside; dates shifted to hide identity, inside."""
_SERIAL_DAYS = range(20_000, 73_051)
_SERIAL_EPOCH = date(1899, 12, 30)
_FIRST_SHORT_YEAR = 1970
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_TIME = re.compile(
    r"(?:[Tt_:]|,? +(?:at )?)"
    r"(?:(?:[01]?\d|2[0-3])[:h][0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?|\d\d\.\d\d\.\d\d|\d{6}(?:\.\d+)?)"
    r"(?: ?[AaPp]\.? ?[Mm]\.?)?(?: ?(?:Z|[A-Z]{3,4}|Uhr))?(?: ?[-+]\d\d(?::?\d\d)?)?$"
)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:(?:\d\d){0,3}(?:[.,]\d+)?(?:[-+]\d{4})?)")
_NUMERIC = re.compile(r"(\d{1,4}) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{1,4})\.?")
_FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th|er)\b|\b(de|of)\b"
)


def without_time(text: str) -> str:
    """The day is kept as written, whatever the time zone."""
    if not text.isascii():
        text = re.sub("[年月]|[\u2010-\u2013]", "-", unicodedata.normalize("NFKC", text))
        text = text.replace("日", "")
    time = _TIME.search(text, 6) if len(text) > 10 else None
    return text[: time.start()] if time else text


def certain_date(text: str) -> date | None:
    """From a spelling that has one reading: the year first, a month's name, or a serial number."""
    if serial := re.fullmatch(r"(\d{5})([.,]\d+)?", text):
        days = int(serial[1])
        return _SERIAL_EPOCH + timedelta(days) if days in _SERIAL_DAYS else None
    if compact := _COMPACT.fullmatch(text):
        return _date(compact[1], compact[2], compact[3])
    if numeric := _NUMERIC.fullmatch(text):
        return _date(numeric[1], numeric[3], numeric[4]) if len(numeric[1]) == 4 else None
    return _with_month_name(text)


def possible_dates(text: str) -> tuple[str, dict[DayOrder, date]]:
    """For a spelling such as 01/02/2024: its separator, and its date in each order that fits."""
    numeric = _NUMERIC.fullmatch(text)
    if not numeric or len(numeric[1]) > 2:
        return "", {}
    first, separator, second, third = numeric.groups()
    readings: dict[DayOrder, date | None] = {
        "day_first": _date(third, second, first),
        "month_first": _date(third, first, second),
        "year_first": _date(first, second, third) if len(second + third) == 4 else None,
    }
    return separator, {order: day for order, day in readings.items() if day}


def _with_month_name(text: str) -> date | None:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))
    parts = re.findall(r"\d+|[^\W\d_]+", _FILLER.sub(" ", plain))
    months = [str(_MONTHS[part]) for part in parts if part in _MONTHS]
    numbers = [part for part in parts if part.isdecimal()]
    if (len(parts), len(months), len(numbers)) != (3, 1, 2):
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _date(year, months[0], day)


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    number = int(year)
    if len(year) == 2:
        number += 2000 if 2000 + number <= date.today().year else 1900
    if number not in _YEARS or (len(year) == 2 and number < _FIRST_SHORT_YEAR):
        return None
    try:
        return date(number, int(month), int(day))
    except ValueError:
        return None
