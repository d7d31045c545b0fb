"""Finding the row that names the columns, below any titles."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from overread.domain.errors import InputError
from overread.tables.limits import MAX_COLUMNS, check_limit
from overread.tables.table import Row
from overread_models.card import name_key

ROWS_ABOVE_HEADER = 100


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    """Blank for a column without a name."""
    key: int
    """The position of the first known column."""
    rows: int
    """How many rows it and the titles above it take."""


def find_header(rows: list[Row], is_known: Callable[[str], bool], name: str) -> Header | None:
    candidates = [at for at, (_, cells) in enumerate(rows) if any(map(is_known, cells))]
    if not candidates:
        return None
    at = max(candidates, key=lambda position: _likeness(rows[position][1]))
    line, names = rows[at]
    key = next(position for position, cell in enumerate(names) if is_known(cell))
    if at + 1 < len(rows) and (joined := _with_second_row(names, rows[at + 1][1], key)):
        names, at = joined, at + 1
    check_limit(name, max(_filled(names)) + 1, MAX_COLUMNS, "columns")
    keys = Counter(name_key(column) or column for column in names if column)
    for column in names:
        if keys[name_key(column) or column] > 1:
            raise InputError(f"{name} has two columns named '{column}'. Rename or remove one.")
    return Header(line, names, key, at + 1)


def is_word(cell: str) -> bool:
    return bool(re.match(r"[\W_]*[^\W\d_]", cell))


def _likeness(cells: list[str]) -> tuple[int, bool]:
    """A line such as "File:, export 12" may hold a known name too, but holds fewer names."""
    first = next(filter(None, cells))
    names = sum(is_word(cell) and not re.search(r"\w\.[a-z]{3,4}$", cell) for cell in cells)
    return names, not first.endswith(":")


def _filled(cells: list[str]) -> list[int]:
    return [position for position, cell in enumerate(cells) if cell]


def _with_second_row(upper: list[str], lower: list[str], key: int) -> list[str] | None:
    """The names where a group such as "Findings" spans columns that are named below it."""
    lower = lower + [""] * (len(upper) - len(lower))
    if len(lower) > len(upper) or not all(is_word(cell) for cell in lower if cell):
        return None
    if lower[key] == upper[key] and lower != upper:
        return [below or above for above, below in zip(upper, lower, strict=True)]
    grouped = {position for position in _filled(lower) if position and not upper[position]}
    grouped |= {position - 1 for position in grouped if lower[position - 1]}
    if lower[key] or not grouped:
        return None
    return [lower[at] if at in grouped else upper[at] for at in range(len(upper))]
