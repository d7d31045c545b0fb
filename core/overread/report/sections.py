"""A titled table, set for a report."""

from collections.abc import Iterator

from reportlab.platypus import Flowable, KeepTogether

from overread.domain.sections import Cell, Section
from overread.report import layout
from overread.report.layout import judged, text

_ROWS_KEPT_TOGETHER = 16


def set_section(section: Section, style: str = "subheading") -> list[Flowable]:
    if len(section.rows) > _ROWS_KEPT_TOGETHER:
        return list(section_parts(section, "above_long_table"))
    return [KeepTogether(list(section_parts(section, style)))]


def section_parts(section: Section, style: str) -> Iterator[Flowable]:
    yield text(section.title, style)
    if section.rows:
        rows = [list(map(_cell, row)) for row in section.rows]
        yield layout.table(section.header, rows, section.shares)
    if section.caption:
        yield text(section.caption, "small")


def _cell(cell: str | Cell) -> str | Flowable:
    if isinstance(cell, Cell) and cell.verdict:
        return judged(cell.verdict, cell.text, "cell")
    return str(cell)
