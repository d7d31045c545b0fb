"""The text of one cell, without what programs put around it."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from overread.domain.errors import InputError
from overread.tables.limits import MAX_CELL_CHARACTERS, check_limit

UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula whose result the workbook does not hold."""

_INVISIBLE = re.compile("[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")
# ="0012" and '0012 are how people keep a spreadsheet from dropping zeros.
_GUARDED = re.compile(r"=\"([^\"]*)\"|['\u2018’]([^'’]*)['’]?|“([^“”]*)”")
_ERROR = re.compile(
    r"#(N/?[A-Z]|I/T|PUUTTUU|SAKNAS|YOK|\u041d/\u0414|[¡¿]?[^\W\d][\w/]*[!?]|#{2,})|Err:\d{3}"
)


class StoredNumber(str):
    """A workbook's number, whose point is a decimal point in any language."""

    __slots__ = ()


def visible(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def is_error(text: str) -> bool:
    """#N/A, #DIV/0! and the like, as spreadsheets spell them in several languages."""
    return text[:1] in "#E" and bool(_ERROR.fullmatch(text))


def cell_tidier(name: str) -> Callable[[str], str]:
    """The cache also makes repeated values share their memory."""

    @lru_cache(maxsize=1 << 16)
    def tidy(cell: str) -> str:
        if cell.isascii() and cell.isalnum() and len(cell) <= MAX_CELL_CHARACTERS:
            return cell
        check_limit(name, len(cell), MAX_CELL_CHARACTERS, "characters in a cell")
        cell = visible(cell).strip().strip("\0").strip()
        if "\0" in cell:
            raise InputError(f"{name} is damaged: zero bytes break up its text. Export it again.")
        guarded = _GUARDED.fullmatch(cell)
        return (guarded[1] or guarded[2] or guarded[3] or "").strip() if guarded else cell

    return tidy
