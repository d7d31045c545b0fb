"""Telling the rows of data from repeated headers, totals and notes, and checking their shape."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from overread.domain.errors import InputError
from overread.domain.wording import count
from overread.tables.cells import UNCALCULATED
from overread.tables.header import Header, is_word
from overread.tables.limits import MAX_CELLS, check_limit
from overread.tables.packed import CHUNK_ROWS, PackedTexts
from overread.tables.table import Row
from overread_models.card import name_key

_SUMMARY = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|suma|gesamt\w*|razem|count|mean|average"
    r"|итого|合计|合計)( (rows|records|count|studies|images|cases|général))?"
    r"([ :=]*\(.*\)|[ :=]+[\d,.]*|\.)?"
    r"|(notes?|source|legend|key)\s*:.*|(exported|generated|printed)( by| on| at|:).*"
    r"|[-=_`:+*]{3,}",
    re.IGNORECASE | re.DOTALL,
)
_SENTENCE = re.compile(r"[#*].*\s|\S+\s+\S+\s+\S|.*\w:\s|\(\d+ \w+\)")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,4}$")


@dataclass(frozen=True)
class Body:
    lines: "array[int]"
    cells: Mapping[str, Sequence[str]]
    warnings: list[str]


def read_body(
    rows: Iterable[Row],
    header: Header,
    titles: list[list[str]],
    is_known: Callable[[str], bool],
    name: str,
    *,
    delimited: bool,
    packed: bool,
) -> Body:
    named = [position for position, column in enumerate(header.names) if column]
    width = named[-1] + 1
    shape = _Shape(header, width, name)
    lines = array("I")
    flat: list[str] = []
    long = {position: PackedTexts() for position in named}
    for line, cells in _data_rows(rows, header, titles, is_known, name):
        # A spreadsheet's cells cannot slip sideways, so remarks beside its table do no harm.
        if delimited:
            shape.see(line, cells)
        lines.append(line)
        flat += cells if len(cells) == width else (cells + [""] * width)[:width]
        if len(lines) * width > MAX_CELLS:
            check_limit(name, len(lines) * width, MAX_CELLS, "cells")
        if packed and not len(lines) % CHUNK_ROWS:
            _pack(flat, width, long)
    columns: dict[str, Sequence[str]] = {header.names[at]: flat[at::width] for at in named}
    if packed and len(lines) >= CHUNK_ROWS:
        _pack(flat, width, long)
        columns = {header.names[position]: texts for position, texts in long.items()}
    for column, texts in columns.items():
        if not delimited and UNCALCULATED in texts:
            raise InputError(
                f"Line {lines[texts.index(UNCALCULATED)]} of {name} has a formula under "
                f"'{column}' that was never calculated. Open the file in a spreadsheet program, "
                "and save it."
            )
    return Body(lines, columns, shape.warnings())


def _pack(flat: list[str], width: int, columns: dict[int, PackedTexts]) -> None:
    for position, texts in columns.items():
        texts.add_chunk(flat[position::width])
    flat.clear()


def _data_rows(
    rows: Iterable[Row],
    header: Header,
    titles: list[list[str]],
    is_known: Callable[[str], bool],
    name: str,
) -> Iterator[Row]:
    names = _positions(header.names)
    has_digit = re.compile(r"\d").search
    numbered_names = {column for column in header.names if has_digit(column)}
    for line, cells in rows:
        key = cells[header.key] if header.key < len(cells) else ""
        first = cells[0] or next(filter(None, cells))
        alone = len(names) > 1 and cells.count("") == len(cells) - 1
        unkeyed = key in ("", first) or key.startswith("--")
        if cells in titles or (unkeyed and _is_remark(first, alone=alone)):
            continue
        # Nearly every real key has a digit, which spares a million rows the slower look.
        if key and not alone and (not has_digit(key) or key in numbered_names):
            again = _positions(cells) if name_key(key) in names or is_known(key) else {}
            if again == names:
                continue
            if again.keys() == names.keys() or (
                is_known(key) and all(map(is_word, filter(None, cells)))
            ):
                raise InputError(
                    f"{name} has a header on line {header.line}, and a different one on line "
                    f"{line}. Keep one header, with each column's values below it."
                )
        yield line, cells


def _positions(cells: list[str]) -> dict[str, int]:
    return {name_key(cell) or cell: position for position, cell in enumerate(cells) if cell}


def _is_remark(text: str, *, alone: bool) -> bool:
    if alone and _SENTENCE.match(text) and not _FILE_NAME.search(text):
        return True
    return bool(_SUMMARY.fullmatch(text))


class _Shape:
    """A separator inside a value moves the cells after it into the wrong columns."""

    def __init__(self, header: Header, width: int, name: str) -> None:
        self._expected, self._width, self._name = len(header.names), width, name
        self._long: Row | None = None
        self._may_end_blank = False
        self._short = self._first_short = 0

    def see(self, line: int, cells: list[str]) -> None:
        if len(cells) > self._expected:
            self._long = self._long or (line, cells)
            if any(cells[self._expected :]):
                raise self._too_long(line, cells)
        elif len(cells) < self._width:
            self._short += 1
            self._first_short = self._first_short or line
        elif not cells[-1]:
            self._may_end_blank = True

    def warnings(self) -> list[str]:
        # Where rows may end in a blank, one blank too many may have been pushed there.
        if self._long and self._may_end_blank:
            raise self._too_long(*self._long)
        if not self._short:
            return []
        return [
            f"{count(self._short, 'row')} of {self._name} had fewer cells than the header, the "
            f"first on line {self._first_short}. The last columns were taken as blank."
        ]

    def _too_long(self, line: int, cells: list[str]) -> InputError:
        return InputError(
            f"Line {line} of {self._name} has {len(cells)} cells, but the header has "
            f"{self._expected}. Put quotes around values that hold the separator, such as "
            "decimal commas, and give every column a name."
        )
