"""From delimited text to rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from overread.domain.errors import InputError
from overread.tables import limits
from overread.tables.cells import cell_tidier
from overread.tables.table import Row

_SEPARATORS = ",;\t|"
_SNIFFED_CHARACTERS = 100_000
_SNIFFED_ROWS = 300
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_STATED = re.compile(r'[\s\ufeff]*"?sep=(\\t|[^\w\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)


def delimited_rows(text: str, name: str, is_known_column: Callable[[str], bool]) -> Iterator[Row]:
    text = text.rstrip("\0\x1a")
    if re.match(r"\s*<(\?xml|!doctype|html|table|meta|head|style)", text[:999], re.IGNORECASE):
        raise InputError(
            f"{name} is a web page or XML, whatever its name says. Open it in a spreadsheet "
            "program, and save it as XLSX or CSV."
        )
    line_ends = max(text.count("\n"), text.count("\r"))
    limits.check_limit(name, line_ends, limits.MAX_LINES, "lines")
    if stated := _STATED.match(text):
        separator = stated[1].replace("\\t", "\t")
        text = "\n" * stated[0].count("\n") + text[stated.end() :]
    else:
        start = text[:_SNIFFED_CHARACTERS]
        separator = max(_SEPARATORS, key=lambda each: _fit(start, each, is_known_column))
    limits.check_limit(name, text.count(separator), limits.MAX_CELLS, "cells")
    return _rows(text, separator, name)


def _fit(text: str, separator: str, is_known_column: Callable[[str], bool]) -> tuple[int, ...]:
    """Whether it reveals a header, the most rows that it splits alike, and their width."""
    reader = csv.reader(_LINE.findall(text), delimiter=separator, skipinitialspace=True)
    rows = [cells for cells in islice(reader, _SNIFFED_ROWS) if len(cells) > 1]
    widths = Counter(map(len, rows))
    headers = {len(cells) for cells in rows if any(map(is_known_column, cells))}
    return max(((at in headers, widths[at], at) for at in widths), default=(0, 0, 0))


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for match in _LINE.finditer(text):
            taken.append(match[0])
            yield taken[-1]

    tidy, line = cell_tidier(name), 1
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1 and _swallows_rows(taken, cells, separator):
                raise InputError(
                    f"A quotation mark on line {line} of {name} is never closed. Close it, or "
                    "remove it."
                )
            yield line, list(map(tidy, cells))
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(
            f"Line {line} of {name} has a cell over the limit of {limits.MAX_CELL_CHARACTERS:,} "
            "characters, or a quotation mark that is never closed. Shorten or close it."
        ) from error


def _swallows_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """A stray quote runs on to the next one, and takes the rows between into its cell."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # Two ditto marks make a well-formed cell.
    return any(
        cell.startswith((separator, "\r", "\n"))
        and cell.endswith(separator)
        and re.search("[\r\n]", cell)
        for cell in cells
    )
