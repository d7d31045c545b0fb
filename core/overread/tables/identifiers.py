"""Recognising identifiers that a spreadsheet has treated as numbers."""

import re

from overread.domain.errors import InputError
from overread.tables.table import Column

_KEPT_DIGITS = 15
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+")
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,.'’\s]\d{3})+)(?:[.,]00?)?")


def lost_digits(text: str) -> bool:
    """1.23E+11 cannot be turned back, and stands for a billion different identifiers."""
    return bool(_EXPONENT.fullmatch(text))


def as_number(text: str) -> str | None:
    """What survives a spreadsheet: no leading zeros, and 15 digits. None if it is no number."""
    if not (match := _NUMBER.fullmatch(text)):
        return None
    digits = re.sub(r"\D", "", match[1]).lstrip("0") or "0"
    return digits[:_KEPT_DIGITS].ljust(len(digits), "0")


def mangled(column: Column, position: int, noun: str, original: str | None = None) -> InputError:
    return InputError(
        f"The {noun} {column.quote(position)} of {column.table} has been turned into a number by "
        "a spreadsheet"
        + (f" (an image has '{original}')" if original else "")
        + ". Export the table again with that column as text, leading zeros included."
    )
