"""From the bytes of a delimited text file to rows of cells."""

import codecs
import csv
import io
import re
from collections import Counter

from charset_normalizer import from_bytes

from overread.domain.errors import InputError

Row = tuple[int, list[str]]
"""The line on which the row ends, and its cells."""

_SEPARATORS = ",;\t|"
_LINES_TO_SNIFF = 200
_WINDOWS_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"]


def delimited_rows(content: bytes, name: str) -> list[Row]:
    text = _decode(content, name)
    if stated := re.match(r'"?sep=(.)"?[\r\n]', text):
        separator, text = stated[1], text[stated.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {name} cannot be read: {error}.") from error
    # An unclosed quote swallows the rows after it without complaint.
    if text.count('"') % 2 and rows and any(re.search(r"[\r\n]", cell) for cell in rows[-1][1]):
        line = rows[-2][0] + 1 if len(rows) > 1 else 1
        raise InputError(f"A quotation mark on line {line} of {name} is never closed. Close it.")
    return rows


def _decode(content: bytes, name: str) -> str:
    try:
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return content.decode("utf-16")
        if b"\0" in content[:2]:
            return content.decode("utf-16-be" if content[0] == 0 else "utf-16-le")
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        guess = from_bytes(content, cp_isolation=_WINDOWS_CODE_PAGES).best()
        western = guess and "cp1252" in guess.could_be_from_charset
        text = content.decode("cp1252", errors="replace") if western or not guess else str(guess)
    if "\0" in text.rstrip("\0"):
        raise InputError(f"{name} is not a table. Save it as CSV or XLSX.")
    return text.rstrip("\0\x1a")


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many rows this separator splits into one same number of cells, and that number."""
    lines = text[:100_000].splitlines()[:_LINES_TO_SNIFF]
    widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
