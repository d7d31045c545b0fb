"""From a spreadsheet file to rows of cells, as the spreadsheet shows them."""

import io
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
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
from overread.tables.xlsx_parts import WORKBOOK_PART, Patches, survey_sheet

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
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
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [at for at in self._book.sheets_metadata if at.typ == SheetTypeEnum.WorkSheet]
        self.visible = [at.name for at in sheets if at.visible == SheetVisibleEnum.Visible]
        self.hidden = [at.name for at in sheets if at.visible != SheetVisibleEnum.Visible]

    def rows(self, title: str) -> Iterator[Row]:
        with self._reading():
            patches = self._survey(title)
            sheet = self._book.get_sheet_by_name(title)
            rows = _rows(sheet, patches, cell_tidier(self._name))
            yield from _merged_downwards(rows, sheet)

    def _survey(self, title: str) -> Patches:
        if not self._archive or WORKBOOK_PART not in self._archive.namelist():
            return {}
        survey = survey_sheet(self._archive, title)
        # Calamine sets aside memory for the whole rectangle, and aborts if there is too little.
        if survey.lines * survey.columns > limits.MAX_CELLS:
            raise InputError(
                f"The sheet '{title}' of {self._name} reaches row {survey.lines:,} and spans more "
                f"than the limit of {limits.MAX_CELLS:,} cells. Delete any stray cell far from "
                "the table, or split it."
            )
        return survey.patches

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


def _rows(sheet: CalamineSheet, patches: Patches, tidy: Callable[[str], str]) -> Iterator[Row]:
    # Calamine starts at the first row, but at the first column that is used.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    beyond = max(patches, default=0) - (sheet.end[0] + 1 if sheet.end else 0)
    stored = chain(sheet.iter_rows() if sheet.start else (), repeat([], beyond))
    for line, values in enumerate(stored, 1):
        cells = margin + [_text(value, tidy) for value in values]
        for column, text in patches.get(line, {}).items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        yield line, cells


def _text(value: object, tidy: Callable[[str], str]) -> str:
    if isinstance(value, float) and not value.is_integer():
        return StoredNumber(value)
    if isinstance(value, float):
        # Beyond 15 digits a spreadsheet has already lost some; the exponent form shows that.
        return tidy(str(int(value))) if abs(value) < 1e15 else StoredNumber(f"{value:E}")
    return tidy(str(value))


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
