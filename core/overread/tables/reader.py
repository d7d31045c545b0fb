"""The one reader of users' tables. Every cell stays text, so identifiers keep their zeros."""

import hashlib
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from overread.domain.errors import InputError
from overread.tables.text import Row, delimited_rows
from overread_models.card import name_key

MAX_TABLE_BYTES = 1_000_000_000
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ROWS_ABOVE_HEADER = 30
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class TableRow:
    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    name: str
    sha256: str
    columns: tuple[str, ...]
    rows: tuple[TableRow, ...]


def read_table(path: Path, is_known_column: Callable[[str], bool], needs: str) -> Table:
    """The header is the first row that has a known column; `needs` describes one to the user."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path.name} is over the limit of 1 GB for a table. Split it.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"The table {path} cannot be read: {error.strerror}.") from error
    if content.startswith(_WORKBOOK_MAGIC):
        sheets = _workbook_sheets(content, path.name)
    else:
        sheets = [delimited_rows(content, path.name)]
    sheets = [rows for sheet in sheets if (rows := _tidy(sheet))]
    if not sheets:
        raise InputError(f"The table {path.name} is empty.")
    headed = [rows for sheet in sheets if (rows := _from_header(sheet, is_known_column))]
    if not headed:
        raise InputError(f"The table {path.name} has no header row with {needs}.")
    if len(headed) > 1:
        raise InputError(f"{path.name} has {len(headed)} sheets of data. Save the right one alone.")
    columns = _columns(headed[0][0][1], path.name)
    records = _records(headed[0], columns, path.name)
    sha256 = hashlib.sha256(content).hexdigest()
    return Table(path.name, sha256, tuple(filter(None, columns)), records)


def _workbook_sheets(content: bytes, name: str) -> list[list[Row]]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
            for sheet in workbook.sheet_names
        ]
    except CalamineError as error:
        raise InputError(
            f"{name} is damaged, protected by a password, or not a spreadsheet ({error})."
        ) from error
    return [
        [(line, [_cell_text(cell) for cell in cells]) for line, cells in enumerate(sheet, 1)]
        for sheet in sheets
    ]


def _cell_text(cell: object) -> str:
    # Beyond 15 digits a spreadsheet has already lost some; the exponent form shows that.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:E}"
    return str(cell)


def _tidy(rows: list[Row]) -> list[Row]:
    tidied = [(line, [_tidy_cell(cell) for cell in cells]) for line, cells in rows]
    return [(line, cells) for line, cells in tidied if any(cells)]


def _tidy_cell(cell: str) -> str:
    cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).strip()
    # ="0012" and '0012 are how people keep a spreadsheet from dropping zeros.
    guarded = re.fullmatch(r"=\"(.*)\"|'([^']*)'?", cell)
    return (guarded[1] or guarded[2] or "") if guarded else cell


def _from_header(rows: list[Row], is_known_column: Callable[[str], bool]) -> list[Row]:
    headers = [
        (sum(map(bool, cells)), -position)
        for position, (_, cells) in enumerate(rows[:_ROWS_ABOVE_HEADER])
        if any(map(is_known_column, cells))
    ]
    # A title line such as "File:, export 12" may hold a known name too, but is narrower.
    return rows[-max(headers)[1] :] if headers else []


def _columns(header: list[str], name: str) -> list[str]:
    keys = [name_key(column) for column in header]
    for column, key in zip(header, keys, strict=True):
        if key and keys.count(key) > 1:
            raise InputError(f"{name} has two columns named '{column}'. Rename or remove one.")
    return header


def _records(rows: list[Row], columns: list[str], name: str) -> tuple[TableRow, ...]:
    records = []
    for line, cells in rows[1:]:
        if any(cells[len(columns) :]):
            raise InputError(
                f"Line {line} of {name} has {len(cells)} cells, but the header has "
                f"{len(columns)}. Put quotes around values that hold the separator."
            )
        if cells != columns:
            filled = cells + [""] * len(columns)
            records.append(
                TableRow(line, {key: at for key, at in zip(columns, filled, strict=False) if key})
            )
    if not records:
        raise InputError(f"The table {name} has a header but no rows.")
    return tuple(records)
