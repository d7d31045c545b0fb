"""Numbers, with the decimal mark decided by the whole column."""

import math
import re
import unicodedata
from typing import Literal

from overread.tables.cells import StoredNumber
from overread.tables.parsed import AmbiguousColumn, Parsed, by_row
from overread.tables.table import Column

DecimalMark = Literal[".", ","]

_SIGNS = str.maketrans("−–’", "--'")
_MARKS: tuple[DecimalMark, ...] = (".", ",")
# The commonest score has one reading, and a million of them take a tenth of the time.
_PLAIN_FRACTION = re.compile(r"0\.\d+", re.ASCII)
_SPELLINGS = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)(?=[{mark}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[{other} '])(?:\d{{2,3}}(?P=gap))*\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d*))?(?:[eE](?P<power>[-+]?\d{{1,3}}))? ?(?P<percent>%)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}


def read_numbers(column: Column, decimal_mark: DecimalMark | None = None) -> Parsed[float]:
    """12% is 0.12. Without `decimal_mark`, 1,234 needs another cell that shows the mark."""
    typed = dict.fromkeys(text for text in column.texts if not isinstance(text, StoredNumber))
    meanings: dict[str, float | None] = {}
    shown: set[DecimalMark] = set()
    doubtful = []
    for text in typed:
        if decimal_mark:
            meanings[text] = read_number(text, decimal_mark)
            continue
        if _PLAIN_FRACTION.fullmatch(text):
            meanings[text] = float(text)
            shown.add(".")
            continue
        point = read_number(text, ".")
        comma = read_number(text, ",")
        meanings[text] = comma if point is None else point
        if (point is None) != (comma is None):
            shown.add("," if point is None else ".")
        elif point != comma:
            doubtful.append(text)
    if doubtful and len(shown) != 1:
        point, comma = (read_number(doubtful[0], mark) for mark in _MARKS)
        raise AmbiguousColumn(
            f"{column.title} has {column.quote(column.texts.index(doubtful[0]))}, which could be "
            f"{point:g} or {comma:g}. Write its numbers with a decimal point and no thousands "
            "separator, or save it as XLSX."
        )
    for mark in shown:
        meanings |= {text: read_number(text, mark) for text in doubtful}
    texts = ["" if isinstance(text, StoredNumber) else text for text in column.texts]
    parsed = by_row(texts, meanings | {"": None})
    for position, text in enumerate(column.texts):
        if isinstance(text, StoredNumber):
            parsed.values[position] = float(text)
    return parsed


def shown_marks(column: Column) -> set[DecimalMark]:
    """Those that some cell has, and that can only be a decimal mark."""
    return {
        mark
        for mark, other in zip(_MARKS, reversed(_MARKS), strict=True)
        if any(
            read_number(text, mark) is not None and read_number(text, other) is None
            for text in column.texts
            if mark in text and not isinstance(text, StoredNumber)
        )
    }


def read_number(text: str, decimal_mark: DecimalMark) -> float | None:
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_SIGNS)
    match = _SPELLINGS[decimal_mark].fullmatch(plain)
    # NFKC would turn 10² into 102.
    if not match or (plain is not text and re.search("[²³¹⁰-₉]", text)):
        return None
    sign, whole, gap, fraction, power, percent = match.groups("")
    exponent = int(power or 0) - 2 * bool(percent)
    number = float(f"{sign}0{whole.replace(gap, '')}.{fraction}e{exponent}")
    return number if math.isfinite(number) else None
