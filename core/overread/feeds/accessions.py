"""Accession numbers that a spreadsheet has damaged, and that could join the wrong studies."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, filterfalse

from overread.tables.identifiers import as_number, lost_digits
from overread.tables.vocabulary import is_missing

_REMEDY = "Export it again with that column as text"
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.0+)?|[1-9]\d{0,2}(['’]\d{3})+")
_SPACED = re.compile(r"[1-9]\d{0,2}([.\s])\d{3}(\1\d{3})*(,0+)?")
_FLOAT = re.compile(r"(\d+)[.,]00?")
_MONTH = r"(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]?\.?"
_DATE = re.compile(
    rf"(\d\d?[-. ]+{_MONTH}([- ]\d\d(\d\d)?)?|{_MONTH}[- ]\d\d"
    r"|\d{4}(?P<iso>[-/])[01]\d(?P=iso)[0-3]\d|[0-3]?\d(?P<gap>[-/.])[0-3]?\d(?P=gap)\d{4}|[0-3]?\d/[0-3]?\d/\d\d)"
    r"([ T]\d\d?:\d\d(:\d\d)?( [AP]M)?)?|\d\d?:\d\d:\d\d",
    re.IGNORECASE,
)
_KEPT_DIGITS = 15


def plain_accession(text: str) -> str:
    """12345.0 is how some programs write 12345."""
    if not text.isascii() and text.isdecimal():
        return unicodedata.normalize("NFKC", text)
    return whole[1] if text.endswith("0") and (whole := _FLOAT.fullmatch(text)) else text


def accession_fault(text: str) -> str | None:
    if text.isalnum() and not text.isalpha():
        return None
    if is_missing(text) or text == "None":
        return "it has no accession number"
    if lost_digits(text) or _GROUPED.fullmatch(text):
        return f"a spreadsheet has turned its accession number into '{text}'. {_REMEDY}"
    return None


def seemingly_damaged(incoming: Sequence[str], stored: Sequence[Sequence[str]]) -> dict[str, str]:
    """Each with the reason. Unlike 1.23E+11, any of these might be right."""
    reshaped = {
        text: f"a spreadsheet has turned its accession number into the {noun} '{text}'. "
        f"{_REMEDY}, or add --as-written if it is right"
        for text in filterfalse(str.isalnum, incoming)
        for noun, pattern in (("date or time", _DATE), ("quantity", _SPACED))
        if pattern.fullmatch(text)
    }
    return reshaped | _shortened(incoming, stored)


def _shortened(incoming: Sequence[str], stored: Sequence[Sequence[str]]) -> dict[str, str]:
    """Those that have lost zeros or digits, as far as the others show it."""
    numbers = [text for text in incoming if text.isdecimal()]
    if not numbers:
        return {}
    held = {text for text in chain(*stored) if text.isdecimal()}
    new = [text for text in numbers if text not in held]
    faults = {
        text: f"its accession number '{text}' has lost its leading zeros: the others have "
        f"{width} digits. {_REMEDY}, or add --as-written if it is right"
        for others in (list(held), numbers)
        for width, texts in [_unpadded(new, others)]
        for text in texts
    }
    damaged = {_as_saved(text): text for text in held if _is_fragile(text)}
    for text in new:
        if text in damaged:
            faults[text] = (
                f"its accession number '{text}' is what a spreadsheet makes of "
                f"'{damaged[text]}', which is stored. {_REMEDY}, or add --as-written if it is right"
            )
        elif _is_fragile(text) and (saved := _as_saved(text)) in held and text[0] == "0":
            faults[text] = (
                f"its accession number '{text}' is stored as '{saved}', without its zeros. Undo "
                "the import that lost them, or add --as-written if they are different studies"
            )
    return faults | _rounded(new)


def _is_fragile(text: str) -> bool:
    return text[0] == "0" or len(text.rstrip("0")) > _KEPT_DIGITS


def _as_saved(text: str) -> str:
    return (text.lstrip("0") if len(text) <= _KEPT_DIGITS else as_number(text)) or "0"


def _unpadded(new: list[str], others: list[str]) -> tuple[int, list[str]]:
    """Where most numbers are padded to one width, the short ones of a like size."""
    padded = [text for text in others if text[0] == "0" and text != "0"]
    widths = set(map(len, padded))
    if len(widths) != 1:
        return 0, []
    width = widths.pop()
    if 2 * sum(len(text) == width for text in others) < len(others):
        return 0, []
    sizes = {len(text.lstrip("0")) for text in padded}
    like = range(min(sizes) - 1, min(max(sizes) + 2, width))
    return width, [text for text in new if len(text) in like]


def _rounded(numbers: list[str], enough: int = 8) -> dict[str, str]:
    """A spreadsheet keeps 15 digits, so all longer numbers then end in zeros."""
    long = [text for text in numbers if len(text) > _KEPT_DIGITS]
    zeros = sum(len(text) - _KEPT_DIGITS for text in long)
    if zeros < enough or any(text[_KEPT_DIGITS:].strip("0") for text in long):
        return {}
    return {
        text: f"its accession number '{text}' has lost all but 15 digits in a spreadsheet. "
        f"{_REMEDY}, or add --as-written if it is right"
        for text in long
    }
