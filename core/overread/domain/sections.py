"""A titled table of words, which the terminal, the window and a report each set in their way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from overread.domain.audit import Verdict
from overread.domain.palette import VERDICT_SIGNS


@dataclass(frozen=True)
class Cell:
    text: str
    verdict: Verdict | None = None

    def __str__(self) -> str:
        return f"{VERDICT_SIGNS[self.verdict]} {self.text}" if self.verdict else self.text


@dataclass(frozen=True)
class Section:
    title: str
    header: tuple[str, ...]
    shares: tuple[float, ...]
    """The columns' relative widths."""
    rows: Sequence[Sequence[str | Cell]]
    caption: str = ""


def section_lines(section: Section, before_title: str = "") -> Iterator[str]:
    if not section.rows:
        return
    rows = [[str(cell) for cell in row] for row in (section.header, *section.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    yield before_title + section.title
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
    if section.caption:
        yield f"  {section.caption}"
