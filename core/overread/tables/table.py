"""A table of text, kept by column so that a million rows stay small."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


@dataclass(frozen=True)
class TableRow:
    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Column:
    table: str
    name: str
    lines: Sequence[int]
    texts: Sequence[str]

    def quote(self, position: int) -> str:
        return f"'{self.texts[position][:40]}' on line {self.lines[position]}"

    @property
    def title(self) -> str:
        return f"The column '{self.name}' of {self.table}"


@dataclass(frozen=True)
class Table:
    name: str
    sha256: str
    lines: Sequence[int]
    """Of each row, as an editor or a spreadsheet numbers them."""
    cells: Mapping[str, Sequence[str]]
    """By column."""
    warnings: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.cells)

    def column(self, name: str) -> Column:
        return Column(self.name, name, self.lines, self.cells[name])

    @cached_property
    def rows(self) -> tuple[TableRow, ...]:
        """Convenient, but several times the size of the columns."""
        return tuple(
            TableRow(line, dict(zip(self.cells, texts, strict=True)))
            for line, *texts in zip(self.lines, *self.cells.values(), strict=True)
        )
