"""Tables kept as arrays, so that a million rows stay small and quick."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from overread.domain.record import Booleans, Integers

Rows = Booleans | Integers


@dataclass(frozen=True, eq=False)
class Coded:
    """A column of text: for each row, a position in `values`. Empty text means unknown."""

    codes: Integers
    values: Sequence[str]
    """Distinct. Some may be unused."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Coded":
        seen: dict[str, int] = {}
        codes = np.fromiter((seen.setdefault(text, len(seen)) for text in texts), np.int32)
        return cls(codes, list(seen))

    @classmethod
    def filled(cls, text: str, rows: int) -> "Coded":
        return cls(np.zeros(rows, np.int32), [text])

    @classmethod
    def joined(cls, parts: Sequence["Coded"]) -> "Coded":
        """The rows of all the parts, in which equal text has equal codes."""
        merged = cls.of(value for part in parts for value in part.values)
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = [merged.codes[at + part.codes] for at, part in zip(starts, parts, strict=False)]
        return cls(np.concatenate(codes), merged.values)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows) -> "Coded":
        return Coded(self.codes[rows], self.values)

    def at(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def texts(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]

    def used(self) -> list[str]:
        counts = np.bincount(self.codes, minlength=len(self.values))
        return [self.values[code] for code in np.flatnonzero(counts).tolist()]

    def equals(self, text: str) -> Booleans:
        code = self.values.index(text) if text in self.values else -1
        return np.asarray(self.codes == code)

    def codes_in(self, other: "Coded") -> Integers:
        """For each row, the code that its text has in the other column, or -1."""
        position = {value: code for code, value in enumerate(other.values)}
        translated = np.array([position.get(value, -1) for value in self.values], np.int32)
        return translated[self.codes]


Array = NDArray[Any] | Coded


@dataclass(frozen=True, eq=False)
class Columns:
    """A dataclass whose fields are columns of one length."""

    BLANKS: ClassVar[dict[str, np.generic]] = {}
    """The type, and the value for "unknown", of each column that is not text."""

    @classmethod
    def build(cls, **given: Array | Sequence[Any]) -> Self:
        """Columns that are not given are unknown."""
        lengths = {len(column) for column in given.values()} or {0}
        if len(lengths) > 1 or given.keys() - {field.name for field in fields(cls)}:
            raise ValueError(f"{', '.join(given)} are not equally long columns of {cls.__name__}")
        rows = lengths.pop()
        return cls(
            **{at.name: cls._column(at.name, given.get(at.name), rows) for at in fields(cls)}
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns: dict[str, Array] = {}
        for field in fields(cls):
            pieces = [getattr(part, field.name) for part in parts]
            is_text = field.name not in cls.BLANKS
            columns[field.name] = Coded.joined(pieces) if is_text else np.concatenate(pieces)
        return cls(**columns)

    @classmethod
    def _column(cls, name: str, given: Any, rows: int) -> Array:
        if (blank := cls.BLANKS.get(name)) is not None:
            return np.full(rows, blank) if given is None else np.asarray(given, blank.dtype)
        if given is None:
            return Coded.filled("", rows)
        return given if isinstance(given, Coded) else Coded.of(map(str, given))

    def columns(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Rows) -> Self:
        positions = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return type(self)(**{name: at[positions] for name, at in self.columns().items()})
