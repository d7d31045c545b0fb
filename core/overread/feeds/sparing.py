"""Keeping an import of millions of results within a workstation's memory."""

import ctypes
import sys
from contextlib import suppress

import numpy as np

from overread.domain.columns import Array, Coded
from overread.domain.record import Integers


def narrowed(column: Coded) -> Coded:
    """A byte for each row, where there are few values."""
    is_few = len(column.values) <= np.iinfo(np.int8).max
    return Coded(column.codes.astype(np.int8), column.values) if is_few else column


def spread(column: Array, rows: Integers) -> Array:
    """A study's column, for each of its results. Zeros take no memory until they are written."""
    if isinstance(column, Coded):
        return narrowed(column)[rows]
    return column[rows] if column.any() else np.zeros(len(rows), column.dtype)


def return_freed_memory() -> None:
    """The GNU C library holds on to what a table's cells took, in pieces too small to reuse."""
    if sys.platform == "linux":
        # Other C libraries have no such function.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
