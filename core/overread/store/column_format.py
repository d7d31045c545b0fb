"""A column as bytes: NumPy's own format, and for text its distinct values as JSON after it."""

import io
import json

import numpy as np

from overread.domain.columns import Array, Coded


def encode(column: Array) -> bytes:
    buffer = io.BytesIO()
    if isinstance(column, Coded):
        # Text that no row uses must not linger: it may be an identifier that was removed.
        used = np.bincount(column.codes, minlength=len(column.values)) > 0
        codes = (np.cumsum(used) - 1)[column.codes]
        np.save(buffer, codes.astype(np.min_scalar_type(len(used))), allow_pickle=False)
        buffer.write(json.dumps(column.used(), separators=(",", ":")).encode())
    else:
        np.save(buffer, column, allow_pickle=False)
    return buffer.getvalue()


def decode(content: bytes) -> Array:
    buffer = io.BytesIO(content)
    array: Array = np.load(buffer, allow_pickle=False)
    values = buffer.read()
    return Coded(np.asarray(array, np.int32), json.loads(values)) if values else array
