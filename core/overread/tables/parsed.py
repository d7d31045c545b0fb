"""What reading a column as dates or numbers gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from overread.domain.errors import InputError
from overread.tables.vocabulary import is_missing

Value = TypeVar("Value")


class AmbiguousColumn(InputError):
    """The column has two readings. Only its author can say which is meant."""


@dataclass(frozen=True)
class Parsed(Generic[Value]):
    values: list[Value | None]
    """One for each row. None where the cell is blank, says "unknown" or cannot be read."""
    unreadable: list[int]
    """The positions of the cells that cannot be read."""


def by_row(texts: Sequence[str], meanings: Mapping[str, Value | None]) -> Parsed[Value]:
    """`meanings` has each distinct text, so that none is read twice."""
    bad = {text for text, value in meanings.items() if value is None and not is_missing(text)}
    unreadable = [position for position, text in enumerate(texts) if text in bad] if bad else []
    return Parsed([meanings[text] for text in texts], unreadable)
