"""A long XLSX sheet as many short ones, since calamine needs 70 bytes a cell to load a sheet."""

import io
import re
import shutil
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

from overread.tables.xlsx_parts import RELATIONS_PART, WORKBOOK_PART

SLICE_BYTES = 8_000_000
_ROWS_BEGIN = re.compile(rb"<(\w+:|)sheetData\b[^>]*>")
_DIMENSION = re.compile(rb"<(?:\w+:)?dimension\b[^>]*/>")
_SHARED = re.compile(r"(sharedstrings|styles)\.xml$|^_rels|^\[content_types]", re.IGNORECASE)
_FORMATS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_FORMATS}/officeDocument/2006/relationships"


def sliced(archive: ZipFile, part: str) -> io.BytesIO:
    """A workbook in which each row keeps its number, and the last sheet has the merged cells."""
    content, slices = io.BytesIO(), 0
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in filter(_SHARED.search, archive.namelist()):
            with archive.open(name) as source, book.open(name, "w") as copy:
                shutil.copyfileobj(source, copy)
        for text in _slices(archive, part):
            slices += 1
            book.writestr(f"xl/worksheets/{slices}.xml", text)
        book.writestr(WORKBOOK_PART, _workbook(archive, slices))
        book.writestr(RELATIONS_PART, _relations(slices))
    content.seek(0)
    return content


def _slices(archive: ZipFile, part: str) -> Iterator[bytes]:
    with archive.open(part) as stream:
        rest = stream.read(SLICE_BYTES)
        if not (begin := _ROWS_BEGIN.search(rest)):
            yield rest + stream.read()
            return
        head, rest, prefix = _DIMENSION.sub(b"", rest[: begin.end()]), rest[begin.end() :], begin[1]
        tail = b"</%bsheetData></%bworksheet>" % (prefix, prefix)
        while more := stream.read(SLICE_BYTES):
            rows, end, rest = rest.rpartition(b"</%brow>" % prefix)
            if end:
                yield head + rows + end + tail
            rest += more
        yield head + rest


def _workbook(archive: ZipFile, slices: int) -> str:
    options = ElementTree.fromstring(archive.read(WORKBOOK_PART)).find("{*}workbookPr")
    from_1904 = options is not None and options.get("date1904") in ("1", "true")
    sheets = (f'<sheet name="{at}" sheetId="{at}" r:id="r{at}"/>' for at in range(1, slices + 1))
    return (
        f'<workbook xmlns="{_FORMATS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}">'
        f'<workbookPr date1904="{from_1904:d}"/><sheets>{"".join(sheets)}</sheets></workbook>'
    )


def _relations(slices: int) -> str:
    relations = "".join(
        f'<Relationship Id="r{at}" Type="{_RELATIONS}/worksheet" Target="worksheets/{at}.xml"/>'
        for at in range(1, slices + 1)
    )
    return (
        f'<Relationships xmlns="{_FORMATS}/package/2006/relationships">{relations}</Relationships>'
    )
