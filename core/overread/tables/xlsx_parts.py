"""What calamine does not tell of an XLSX sheet: its size, its errors and its bare formulas."""

import html
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from zipfile import ZipFile

from overread.tables.cells import UNCALCULATED

WORKBOOK_PART = "xl/workbook.xml"
RELATIONS_PART = "xl/_rels/workbook.xml.rels"

_CHUNK_BYTES = 4_000_000
_FILLED = rb'"[^>]*(?<!/)>(?!</)'
_FAR_COLUMN = re.compile(rb'r="([A-Z]{2,3})\d+' + _FILLED)
_LAST_ROW = re.compile(rb'.*\sr="[A-Z]+(\d+)' + _FILLED, re.DOTALL)
_SPECIAL = (b't="e"', b"<f>", b"<f ", b":f>", b":f ")
_CELL = re.compile(
    rb'<(?:\w+:)?c\s(?=[^>]*?\br="(?P<column>[A-Z]+)(?P<row>\d+)")(?P<attributes>[^>]*)(?<!/)>\s*'
    rb"(?:<(?:\w+:)?f\b[^>]*?(?:/>|>(?P<formula>[^<]*)</[\w:]+>)(?P<has_formula>))?\s*"
    rb"(?:<(?:\w+:)?v\b[^>]*?(?:/>|>(?P<value>[^<]*)))?"
)

Patches = dict[int, dict[int, str]]
"""By line, then by column from 0, the text of cells that calamine gives as blank or as 0."""


@dataclass(frozen=True)
class SheetSurvey:
    lines: int
    columns: int
    """Never less than 26, as only the far columns are looked for."""
    patches: Patches
    part: str


def survey_sheet(archive: ZipFile, sheet: str) -> SheetSurvey:
    workbook = ElementTree.fromstring(archive.read(WORKBOOK_PART))
    lines, far, all_zero = 0, {b"Z"}, True
    patches: Patches = {}
    zeros: Patches = {}
    part = _part(archive, workbook, sheet)
    for chunk in _whole_rows(archive, part):
        far.update(_FAR_COLUMN.findall(chunk))
        if last := _LAST_ROW.match(chunk):
            lines = max(lines, int(last[1]))
        for cell in _CELL.finditer(chunk) if any(sign in chunk for sign in _SPECIAL) else ():
            is_formula, value = cell["has_formula"] is not None, cell["value"]
            if b't="e"' in cell["attributes"] and value:
                _note(patches, cell, value.decode(errors="replace"))
            elif is_formula and not value and b't="str"' not in cell["attributes"]:
                _note(patches, cell, _constant(cell["formula"]))
            elif is_formula and value == b"0" and all_zero:
                _note(zeros, cell, _constant(cell["formula"]))
            elif is_formula:
                all_zero = False
    # Some programs write 0 for every result, and ask the spreadsheet to calculate on opening.
    if all_zero and any(node.get("fullCalcOnLoad") in ("1", "true") for node in workbook):
        for line, texts in zeros.items():
            patches.setdefault(line, {}).update(texts)
    return SheetSurvey(lines, max(map(_column_number, far)), patches, part)


def _part(archive: ZipFile, workbook: ElementTree.Element, sheet: str) -> str:
    relations = ElementTree.fromstring(archive.read(RELATIONS_PART))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    by_name = {
        node.get("name"): targets[value]
        for node in workbook.iterfind("{*}sheets/{*}sheet")
        for key, value in node.items()
        if key.endswith("}id")
    }
    target = by_name[sheet]
    path = target if target.startswith(("/", "xl/")) else f"xl/{target}"
    stored = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    return stored[posixpath.normpath(path).lstrip("/").lower()]


def _whole_rows(archive: ZipFile, part: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(part) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            rows, end, tail = chunk.rpartition(b"row>")
            yield rest + (rows if end else tail)
            rest = tail if end else b""
    yield rest


def _note(patches: Patches, cell: re.Match[bytes], text: str) -> None:
    patches.setdefault(int(cell["row"]), {})[_column_number(cell["column"]) - 1] = text


def _constant(formula: bytes | None) -> str:
    """="0012" and =TRUE() need no calculation."""
    text = html.unescape((formula or b"").decode(errors="replace"))
    constant = re.fullmatch(r'"([^"]*)"|(TRUE|FALSE)(?:\(\))?', text)
    return (constant[1] or constant[2] or "") if constant else UNCALCULATED


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
