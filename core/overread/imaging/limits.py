"""Sizes well above real use. Each is checked from a header, before memory is spent."""

import io
from collections.abc import Iterator
from typing import Protocol

from overread.imaging.faults import UnusableImage

GIGABYTE = 10**9
MAX_PIXELS = 150_000_000
MAX_FRAMES = 20_000
MAX_VOXELS = 2_000_000_000
MAX_FILE_BYTES = 4 * GIGABYTE
MAX_ARRAY_ENTRIES = 1_000_000
MAX_ARCHIVE_FILES = 1_000_000
MAX_ARCHIVE_BYTES = 1000 * GIGABYTE
MAX_ARCHIVE_DEPTH = 3
MAX_EXPANSION = 250
EXPANSION_FREE_BYTES = GIGABYTE // 4
"""Up to this size, any expansion is harmless."""


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def check_size(rows: int, columns: int, frames: int = 1) -> None:
    if min(rows, columns, frames) < 1:
        raise UnusableImage("its header says that it has no pixels")
    if rows * columns > MAX_PIXELS:
        raise UnusableImage(
            f"it has {columns:,} x {rows:,} pixels, over the limit of {MAX_PIXELS:,} in all"
        )
    if frames > MAX_FRAMES:
        raise UnusableImage(f"it has {frames:,} frames, over the limit of {MAX_FRAMES:,}")
    if (total := rows * columns * frames) > MAX_VOXELS:
        raise UnusableImage(f"its frames have {total:,} pixels, over the limit of {MAX_VOXELS:,}")


def check_bytes(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnusableImage(f"it holds over {MAX_FILE_BYTES / GIGABYTE:g} GB, the limit for a file")


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(EXPANSION_FREE_BYTES, MAX_EXPANSION * packed):
        raise UnusableImage(f"it unpacks to over {MAX_EXPANSION} times its size, the limit")


def read_exactly(stream: Readable, size: int) -> bytes:
    """Unpacks no more than a header has promised, and reaches the checksum that follows."""
    check_bytes(size)
    content = io.BytesIO()
    content.writelines(_pieces(stream, size))
    if content.tell() < size:
        raise UnusableImage("it is cut short")
    return content.getvalue()


def _pieces(stream: Readable, size: int) -> Iterator[bytes]:
    while size and (piece := stream.read(min(size, 2**24))):
        size -= len(piece)
        yield piece
    if len(stream.read(2**20)) == 2**20:
        raise UnusableImage("it holds more pixels than its header states")
