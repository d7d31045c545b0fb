"""MedMNIST-style .npz files: an array of images or volumes for each split, with their labels.

An array may be larger than memory, so it is read one entry at a time.
"""

import hashlib
import io
import math
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from overread.domain.picture import Picture
from overread.imaging import limits
from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.frame import Frame, plain_frame
from overread.imaging.stack import Stack

_IMAGES = re.compile(r"(?P<before>\w+_)?(?:images|imgs|x)(?P<after>_\w+)?", re.I)
_LABELS = ("labels", "label", "y")


class Array:
    def __init__(self, stream: IO[bytes]) -> None:
        read_header = {(1, 0): npy.read_array_header_1_0}.get(
            npy.read_magic(stream), npy.read_array_header_2_0
        )
        self.shape, self._by_column, self._dtype = read_header(stream)
        if self._dtype.kind not in "biuf":
            raise UnusableImage("it holds arrays of objects or text, and not of numbers")
        if not self.shape or self.shape[0] > limits.MAX_ARRAY_ENTRIES:
            raise UnusableImage(f"its arrays must have 1 to {limits.MAX_ARRAY_ENTRIES:,} entries")
        self._stream, self._start = stream, stream.tell()
        self._whole: NDArray[Any] | None = None

    def __len__(self) -> int:
        return self.shape[0]

    def entry(self, index: int) -> NDArray[Any]:
        if self._by_column:
            return np.asarray(self.whole()[index])
        size = math.prod(self.shape[1:]) * self._dtype.itemsize
        limits.check_bytes(size)
        self._stream.seek(self._start + index * size)
        return np.frombuffer(self._stream.read(size), self._dtype).reshape(self.shape[1:])

    def whole(self) -> NDArray[Any]:
        if self._whole is None:
            content = limits.read_exactly(
                self._stream, math.prod(self.shape) * self._dtype.itemsize
            )
            values = np.frombuffer(content, self._dtype)
            self._whole = values.reshape(self.shape, order="F" if self._by_column else "C")
        return self._whole


class ArrayFile:
    def __init__(self, stream: io.BufferedReader | io.BytesIO) -> None:
        self._stream = stream
        self._zip = zipfile.ZipFile(stream)
        self._arrays: dict[str, Array] = {}
        self._names = {name.removesuffix(".npy").lower(): name for name in self._zip.namelist()}
        unpacked = sum(entry.file_size for entry in self._zip.infolist())
        limits.check_expansion(stream.seek(0, io.SEEK_END), unpacked)

    def close(self) -> None:
        self._stream.close()

    def splits(self) -> Iterator[tuple[str, str, NDArray[Any] | None]]:
        """Each array of images: its name, its split, and a row of labels for each entry."""
        found = [match for name in self._names if (match := _IMAGES.fullmatch(name))]
        if not found:
            raise NotAnImage("it has no array named like train_images, images or x_test")
        for match in found:
            before, after = match["before"] or "", match["after"] or ""
            named = [name for word in _LABELS if (name := before + word + after) in self._names]
            images, labels = self._array(match[0]), self._array(named[0]) if named else None
            if labels is not None and sum(size > 1 for size in labels.shape[1:]) > 1:
                labels = None  # Masks, which say where and not whether.
            if labels is not None and len(labels) != len(images):
                raise UnusableImage(
                    f"it has {len(images):,} {match[0]} but {len(labels):,} {named[0]}"
                )
            if len(images):
                rows = None if labels is None else labels.whole().reshape(len(labels), -1)
                yield match[0], (before + after).strip("_"), rows

    def length(self, name: str) -> int:
        return len(self._array(name))

    def entry(self, name: str, index: int) -> tuple[Stack, str]:
        """With a hash of its pixels."""
        array = self._array(name)
        shape = _as_slices(array.shape[1:])
        limits.check_size(shape[1], shape[2], shape[0])
        slices = array.entry(index).reshape(shape)
        digest = hashlib.sha256(f"{shape}{slices.dtype}".encode() + slices.tobytes()).hexdigest()
        low, high = float(slices.min()), float(slices.max())
        whole = _whole_range(slices, low, high)

        def frame(at: int) -> Frame:
            shown = Picture(slices[at].astype(np.float32), *(whole or (low, high)))
            return plain_frame(slices[at], shown, "full_range" if whole else "data_range")

        return Stack(len(slices), frame), digest

    def _array(self, name: str) -> Array:
        if name not in self._arrays:
            entry = self._zip.getinfo(self._names[name])
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UnusableImage("its compression is not NumPy's")
            self._arrays[name] = Array(self._zip.open(entry))
        return self._arrays[name]


def _whole_range(slices: NDArray[Any], low: float, high: float) -> tuple[float, float] | None:
    if slices.dtype.kind in "bf" and 0 <= low <= high <= 1:
        return 0, 1
    # Scripts often widen 8-bit images to NumPy's default types before they save them.
    widened = slices.itemsize > 2 and low >= 0 and 1 < high <= 255 and not (slices % 1).any()
    return (0, 255) if widened or slices.dtype == np.uint8 else None


def _as_slices(shape: tuple[int, ...]) -> tuple[int, ...]:
    """One entry as slices x rows x columns, with a last axis of three for colour."""
    match shape:
        case (rows, columns) | (rows, columns, 1) | (1, rows, columns):
            return 1, rows, columns
        case (rows, columns, 3):
            return 1, rows, columns, 3
        case (slices, rows, columns) | (slices, rows, columns, 1) if slices > 3 and columns > 4:
            return slices, rows, columns
    raise UnusableImage(
        f"its entries have the shape {shape}; save them as rows x columns, rows x columns x 3, "
        "or slices x rows x columns"
    )
