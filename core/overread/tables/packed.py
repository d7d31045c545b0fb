"""A long column of text in a fifth of the memory of a list, for reading from top to bottom."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from operator import eq
from typing import overload

from overread.tables.cells import StoredNumber

CHUNK_ROWS = 8192
_SEPARATOR = "\0"
"""No cell holds one."""


class PackedTexts(Sequence[str]):
    """It gives plain text. Only `typed` tells which cells were a workbook's numbers."""

    def __init__(self) -> None:
        self._chunks: list[list[str] | str] = []
        self._are_numbers = bytearray()
        self._open: tuple[int, list[str]] = (-1, [])

    def add_chunk(self, texts: list[str]) -> None:
        """Each but the last has CHUNK_ROWS."""
        has_numbers = StoredNumber in set(map(type, texts))
        marks = map(isinstance, texts, repeat(StoredNumber))
        self._are_numbers += bytes(marks if has_numbers else len(texts))
        # Cells that repeat share their memory, so they are small enough, and quicker as they are.
        repeats = not has_numbers and 8 * len(set(texts)) <= len(texts)
        self._chunks.append(texts if repeats else _SEPARATOR.join(texts))

    def typed(self) -> Iterator[str]:
        pairs = zip(self, self._are_numbers, strict=True)
        return (StoredNumber(text) if is_number else text for text, is_number in pairs)

    def __len__(self) -> int:
        return len(self._are_numbers)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self._unpacked, range(len(self._chunks))))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(other) == len(self) and all(map(eq, self, other))

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            return list(islice(self, *row.indices(len(self))))
        number, position = divmod(range(len(self))[row], CHUNK_ROWS)
        if (opened := self._open)[0] != number:
            opened = self._open = (number, self._unpacked(number))
        return opened[1][position]

    def _unpacked(self, number: int) -> list[str]:
        chunk = self._chunks[number]
        return chunk if isinstance(chunk, list) else chunk.split(_SEPARATOR)

    def __contains__(self, text: object) -> bool:
        return any(text in self._unpacked(number) for number in range(len(self._chunks)))


def typed(texts: Sequence[str]) -> Iterator[str]:
    return texts.typed() if isinstance(texts, PackedTexts) else iter(texts)
