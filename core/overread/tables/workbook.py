"""From a spreadsheet file to rows of cells, as the spreadsheet shows them."""

import io
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import repeat, zip_longest
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from overread.domain.errors import InputError
from overread.tables import limits
from overread.tables.cells import StoredNumber, cell_tidier
from overread.tables.table import Row
from overread.tables.xlsx_parts import WORKBOOK_PART, Patches, SheetSurvey, survey_sheet
from overread.tables.xlsx_slices import sliced

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LINES_LOADED_WHOLE = 50_000
_DAMAGE = (CalamineError, BadZipFile, ParseError, zlib.error, EOFError, OSError)
_ODD_ARCHIVE = (LookupError, ValueError, RuntimeError)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


class Workbook:
    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        with self._reading():
            self._archive = ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
            if self._archive:
                unpacked = sum(part.file_size for part in self._archive.infolist())
                limits.check_limit(name, unpacked, limits.MAX_UNPACKED_BYTES, "bytes unpacked")
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self._content = content
        self._book: CalamineWorkbook | None = book
        sheets = [at for at in book.sheets_metadata if at.typ == SheetTypeEnum.WorkSheet]
        self.visible = [at.name for at in sheets if at.visible == SheetVisibleEnum.Visible]
        self.hidden = [at.name for at in sheets if at.visible != SheetVisibleEnum.Visible]

    def rows(self, title: str) -> Iterator[Row]:
        with self._reading():
            survey = self._survey(title)
            last, sheets = self._sheets(title, survey)
            patches = survey.patches if survey else {}
            rows = _rows(_stored(sheets), patches, cell_tidier(self._name))
            yield from _merged_downwards(rows, last)

    def _sheets(
        self, title: str, survey: SheetSurvey | None
    ) -> tuple[CalamineSheet, Iterable[CalamineSheet]]:
        """The last slice of a sheet, and all of them in order."""
        if self._archive and survey and survey.lines > _LINES_LOADED_WHOLE:
            self._book = None
            book = CalamineWorkbook.from_filelike(sliced(self._archive, survey.part))
            *_, last = names = book.sheet_names
            return book.get_sheet_by_name(last), map(book.get_sheet_by_name, names)
        self._book = self._book or CalamineWorkbook.from_filelike(io.BytesIO(self._content))
        sheet = self._book.get_sheet_by_name(title)
        return sheet, [sheet]

    def _survey(self, title: str) -> SheetSurvey | None:
        if not self._archive or WORKBOOK_PART not in self._archive.namelist():
            return None
        survey = survey_sheet(self._archive, title)
        # Calamine sets aside memory for the whole rectangle, and aborts if there is too little.
        if survey.lines * survey.columns > limits.MAX_CELLS:
            raise InputError(
                f"The sheet '{title}' of {self._name} reaches row {survey.lines:,} and spans more "
                f"than the limit of {limits.MAX_CELLS:,} cells. Delete any stray cell far from "
                "the table, or split it."
            )
        return survey

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # A panic in calamine's Rust is no Exception, and its class cannot be imported.
            panic = type(error).__name__ == "PanicException"
            if not (panic or isinstance(error, _DAMAGE + _ODD_ARCHIVE)):
                raise
            raise InputError(
                f"{self._name} is damaged, protected by a password, or not a spreadsheet "
                f"({error}). Save it again as XLSX or CSV, without a password."
            ) from error


def _stored(sheets: Iterable[CalamineSheet]) -> Iterator[list[Any]]:
    """From the first row and column, though calamine starts at the first that are used."""
    given = 0
    for sheet in sheets:
        if sheet.start and sheet.end:
            yield from repeat([], sheet.start[0] - given)
            margin, given = [""] * sheet.start[1], sheet.end[0] + 1
            # Calamine's own iterator would make a blank row for each above a slice.
            rows = sheet.to_python(skip_empty_area=True)
            yield from (margin + values for values in rows) if margin else rows


def _rows(
    stored: Iterator[list[Any]], patches: Patches, tidy: Callable[[str], str]
) -> Iterator[Row]:
    to_last_patch = zip_longest(stored, range(max(patches, default=0)))
    for line, (values, _) in enumerate(to_last_patch, 1):
        cells = [tidy(at) if type(at) is str else _text(at, tidy) for at in values or ()]
        for column, text in patches.get(line, {}).items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        yield line, cells


def _text(value: object, tidy: Callable[[str], str]) -> str:
    if type(value) is float:
        if not value.is_integer():
            return StoredNumber(repr(value))
        # Beyond 15 digits a spreadsheet has already lost some; the exponent form shows that.
        return tidy(str(int(value))) if abs(value) < 1e15 else StoredNumber(f"{value:E}")
    return str(value) if type(value) is datetime else tidy(str(value))


def _merged_downwards(rows: Iterator[Row], sheet: CalamineSheet) -> Iterator[Row]:
    """A cell merged over several rows speaks for each. Merged sideways, it is a title or remark."""
    starting = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        starting[top + 1].append((left, bottom + 1))
    running: dict[int, tuple[int, str]] = {}
    for line, cells in rows:
        if running and any(cells):
            running = {column: at for column, at in running.items() if line <= at[0]}
            for column, (_, text) in running.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        for column, last in starting.get(line, ()):
            if column < len(cells):
                running[column] = last, cells[column]
        yield line, cells
