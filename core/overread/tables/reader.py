"""The one reader of users' tables. Every cell stays text, so identifiers keep their zeros."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from overread.domain.errors import InputError
from overread.domain.wording import join
from overread.tables import limits
from overread.tables.body import Body, read_body
from overread.tables.encoding import decode
from overread.tables.header import ROWS_ABOVE_HEADER, find_header
from overread.tables.table import Row, Table, TableRow
from overread.tables.text import delimited_rows
from overread.tables.workbook import Workbook, is_workbook
from overread_models.card import name_key

__all__ = ["NoTable", "Table", "TableRow", "read_table", "sheet_titles"]

_LINES_BETWEEN_REPORTS = 20_000
_NOT_TABLES = {
    (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!"): "is compressed. Unpack it",
    (b"%PDF", b"{\\rtf", b"\x89PNG", b"\xff\xd8\xff"): "is not a table. Save it as CSV or XLSX",
}


class NoTable(InputError):
    """The file was read, but has no known header with rows below it."""


@dataclass(frozen=True)
class _Sheet:
    first_row: list[str]
    body: Body | None


def read_table(
    path: Path,
    is_known_column: Callable[[str], bool],
    needs: str,
    sheet: str | None = None,
    on_line: Callable[[int], None] = lambda line: None,
    *,
    packed: bool = False,
) -> Table:
    """The header is a row that has a known column; `needs` describes one to the user.

    `on_line` is told now and then how far a long table has been read. `packed` keeps a long
    table small, but makes it slow to read out of order.
    """
    name, content = path.name, _content(path)
    sha256 = hashlib.sha256(content).hexdigest()
    warnings: list[str] = []
    aside = ""
    if is_workbook(content):
        book = Workbook(content, name)
        sheets = {
            title: _read_sheet(
                _told(book.rows(title), on_line), is_known_column, name, packed, delimited=False
            )
            for title in _titles(book, sheet, name)
        }
        if book.hidden and sheet is None:
            aside = f" Hidden sheets are not read: {join(book.hidden)}."
    elif sheet is not None:
        raise InputError(f"{name} is a text file, and has no sheets. Leave the sheet out.")
    else:
        text, warnings = decode(content, name)
        del content
        rows = _told(delimited_rows(text, name, is_known_column), on_line)
        sheets = {name: _read_sheet(rows, is_known_column, name, packed, delimited=True)}
    bodies = {title: at.body for title, at in sheets.items() if at.body and at.body.lines}
    if not bodies:
        raise NoTable(f"The table {name} {_lack(list(sheets.values()), needs)}{aside}")
    body = _only(bodies, name)
    return Table(name, sha256, body.lines, body.cells, (*warnings, *body.warnings))


def sheet_titles(path: Path) -> list[str]:
    """The visible sheets of a workbook, and none for any other file."""
    return Workbook(content, path.name).visible if is_workbook(content := _content(path)) else []


def _told(rows: Iterable[Row], on_line: Callable[[int], None]) -> Iterator[Row]:
    for row in rows:
        if not row[0] % _LINES_BETWEEN_REPORTS:
            on_line(row[0])
        yield row


def _content(path: Path) -> bytes:
    try:
        limits.check_limit(path.name, path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"The table {path} cannot be read: {error.strerror}.") from error
    if path.name.startswith("~$"):
        raise InputError(f"{path.name} is Excel's lock on a table. Choose the table itself.")
    for signatures, fault in _NOT_TABLES.items():
        if content.startswith(signatures):
            raise InputError(f"{path.name} {fault}.")
    return content


def _titles(book: Workbook, wanted: str | None, name: str) -> list[str]:
    if wanted is None:
        return book.visible
    titles = book.visible + book.hidden
    if chosen := [title for title in titles if title.casefold() == wanted.casefold()]:
        return chosen
    raise InputError(f"{name} has no sheet named '{wanted}'. It has: {', '.join(titles)}.")


def _read_sheet(
    rows: Iterable[Row],
    is_known: Callable[[str], bool],
    name: str,
    packed: bool,
    *,
    delimited: bool,
) -> _Sheet:
    filled = (row for row in rows if any(row[1]))
    top = list(islice(filled, ROWS_ABOVE_HEADER + 1))
    header = find_header(top, is_known, name)
    if header is None:
        return _Sheet(top[0][1] if top else [], None)
    titles = [cells for _, cells in top[: header.rows]]
    below = chain(top[header.rows :], filled)
    body = read_body(below, header, titles, is_known, name, delimited=delimited, packed=packed)
    return _Sheet(top[0][1], body)


def _lack(sheets: list[_Sheet], needs: str) -> str:
    if any(sheet.body for sheet in sheets):
        return "has a header but no rows."
    first = next((sheet.first_row for sheet in sheets if sheet.first_row), None)
    if first is None:
        return "is empty."
    cells = [f"'{cell[:60]}'" for cell in first if cell]
    seen = f"one cell, {cells[0]}" if len(cells) == 1 else ", ".join(cells[:6])
    return (
        f"has no header row with {needs}. Its first row has {seen}. Add or rename that column, "
        "and keep each column in a cell of its own."
    )


def _only(bodies: dict[str, Body], name: str) -> Body:
    data = {
        title: body
        for title, body in bodies.items()
        if not any(_explains(body, other) for other in bodies.values() if other is not body)
    } or bodies
    first, *others = data.values()
    if any(other.cells != first.cells for other in others):
        titles = join([f"'{title}'" for title in data])
        raise InputError(
            f"{name} has {len(data)} sheets of data: {titles}. Name one (--sheet), hide the "
            "others, or save the right one alone."
        )
    return first


def _explains(sheet: Body, other: Body) -> bool:
    """A codebook lists the columns of another sheet, so its first entry passes for a header."""
    names = set(map(name_key, other.cells))
    return len(sheet.lines) <= limits.MAX_COLUMNS and any(
        2 * sum(name_key(text) in names for text in texts) > len(texts) and name_key(top) in names
        for top, texts in sheet.cells.items()
    )
