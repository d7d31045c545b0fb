"""From the bytes of a text file to its text."""

import codecs
import re
from contextlib import suppress

from overread.domain.errors import InputError
from overread.tables.code_pages import WESTERN, guess_code_page

_SAMPLE_BYTES = 4096
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


def decode(content: bytes, name: str) -> tuple[str, list[str]]:
    """The text, and a warning if its encoding had to be guessed."""
    if wide := _wide_encoding(content):
        try:
            return content.decode(wide), []
        except UnicodeDecodeError as error:
            raise InputError(f"{name} is cut short or damaged. Export it again.") from error
    if len(re.findall(rb"[\1-\10\16-\31]", sample := content[:_SAMPLE_BYTES])) > len(sample) / 100:
        raise InputError(f"{name} is not a table. Save it as CSV or XLSX.")
    content = content.removeprefix(codecs.BOM_UTF8)
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8"), []
    lines = content.splitlines(keepends=True)
    page = guess_code_page(line for line in lines if not (line.isascii() or _is_utf8(line)))
    if page == WESTERN:
        # Rows added in another program may be UTF-8, which Western text never is by chance.
        return "".join(map(_western_line, lines)), []
    warning = (
        f"{name} does not state its encoding, and was read as {page}. If letters look wrong, "
        "save it as CSV UTF-8."
    )
    return content.decode(page, errors="replace"), [warning]


def _wide_encoding(content: bytes) -> str | None:
    for marks, encoding in _MARKS:
        if content.startswith(marks):
            return encoding
    sample = content[:_SAMPLE_BYTES].rstrip(b"\0")
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 10 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_utf8(raw: bytes) -> bool:
    return "\ufffd" not in raw.decode("utf-8", errors="replace")


def _western_line(line: bytes) -> str:
    return line.decode("utf-8" if _is_utf8(line) else WESTERN, errors="replace")
