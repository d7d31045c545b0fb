"""A table while it is read as a feed: its mapped columns, and the rows refused so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from overread.domain.columns import Coded
from overread.domain.imports import Layout
from overread.domain.record import Booleans, Integers
from overread.domain.wording import count
from overread.tables.table import Column, Table

Value = TypeVar("Value")
REFUSALS_LISTED = 10_000


@dataclass
class Refused:
    """Rows by their position in the table, each with the first reason that was found."""

    rows: Booleans
    reasons: dict[int, str] = field(default_factory=dict)

    def add(self, rows: Sequence[int] | Integers, reason: Callable[[int], str]) -> None:
        positions = np.unique(np.asarray(rows, np.int64))
        new = positions[~self.rows[positions]]
        self.rows[new] = True
        self.reasons |= {row: reason(row) for row in new[:REFUSALS_LISTED].tolist()}


@dataclass
class Sheet:
    table: Table
    layout: Layout
    """As given, and then as found."""
    remembered: Layout
    refused: Refused
    warnings: list[str]

    def __len__(self) -> int:
        return len(self.table.lines)

    def column(self, name: str) -> Column | None:
        mapped = self.layout.mapping.get(name)
        return self.table.column(mapped) if mapped else None

    def settle(self, **found: object) -> None:
        self.layout = self.layout.model_copy(update=found)

    def refuse_cells(self, column: Column, rows: Sequence[int] | Integers, wanted: str) -> None:
        self.refused.add(
            rows, lambda row: f"'{column.texts[row][:40]}' under '{column.name}' is not {wanted}"
        )

    def note_unreadable(self, column: Column, rows: Sequence[int], noun: str) -> None:
        if rows:
            self.warnings.append(
                f"{column.title} has {count(len(rows), 'value')} that cannot be read, the first "
                f"being {column.quote(rows[0])}. No {noun} is taken from them."
            )


def recoded(texts: Sequence[str], rewrite: Callable[[str], str]) -> Coded:
    """Each distinct text is looked at once."""
    column = Coded.of(texts)
    rewritten = list(map(rewrite, column.values))
    if rewritten == column.values:
        return column
    names = Coded.of(rewritten)
    return Coded(names.codes[column.codes], names.values)
