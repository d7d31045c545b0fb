"""NIfTI and NRRD volumes, turned to lie as a radiologist's viewer shows them."""

import bz2
import gzip
import io
import math
from dataclasses import dataclass
from typing import Any

import nibabel
import nrrd
import numpy as np
from nibabel import orientations
from numpy.typing import NDArray

from overread.domain.cases import Scaling
from overread.domain.picture import Picture
from overread.domain.record import Floats
from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.formats import GZIP_MAGIC
from overread.imaging.frame import Frame, plain_frame
from overread.imaging.limits import check_size, read_exactly
from overread.imaging.stack import Stack

_LONGEST_NIFTI_HEADER = 540
_NIFTI_LABELS = 1002
# In a metre and in a micron, by their codes.
_NIFTI_MILLIMETRES = {1: 1000.0, 3: 0.001}
# Towards which side the slices, the rows and the columns run.
_LAYOUTS = {"SAGITTAL": ("R", "I", "P"), "CORONAL": ("P", "I", "L"), "AXIAL": ("S", "P", "L")}
_CLEARLY_COARSER = 1.5
_BELOW_FAT_HU = -200
_MASK_VALUES = 128
_NRRD_SKIPS = ("byte skip", "byteskip", "line skip", "lineskip")
_NRRD_SPACES = {
    "right-anterior-superior": (1, 1, 1),
    "left-anterior-superior": (-1, 1, 1),
    "left-posterior-superior": (-1, -1, 1),
    "ras": (1, 1, 1),
    "las": (-1, 1, 1),
    "lps": (-1, -1, 1),
}


@dataclass(frozen=True)
class _Volume:
    stored: NDArray[Any]
    axes: Floats | None
    """A column for each array axis: one step along it, to the right, front and head."""
    slope: float = 1.0
    intercept: float = 0.0
    window: tuple[float, float] | None = None


def nifti_stack(content: bytes, *, named_as_mask: bool) -> Stack:
    raw = io.BytesIO(content)
    stream = gzip.GzipFile(fileobj=raw) if content.startswith(GZIP_MAGIC) else raw
    start = stream.read(_LONGEST_NIFTI_HEADER)
    kind: Any = nibabel.Nifti2Header if start[4:7] == b"n+2" else nibabel.Nifti1Header
    header = kind(start[: kind.sizeof_hdr])
    if header["intent_code"] == _NIFTI_LABELS:
        raise NotAnImage("it is a map of labels")
    shape, dtype = header.get_data_shape(), header.get_data_dtype()
    _check_layout(shape, dtype)
    stream.seek(max(header.get_data_offset(), kind.single_vox_offset))
    pixels = read_exactly(stream, math.prod(shape) * dtype.itemsize)
    slope, intercept = header.get_slope_inter()
    low, high = float(header["cal_min"]), float(header["cal_max"])
    oriented = header["sform_code"] or header["qform_code"]
    millimetres = _NIFTI_MILLIMETRES.get(int(header["xyzt_units"]) % 8, 1.0)
    volume = _Volume(
        stored=np.frombuffer(pixels, dtype).reshape(shape, order="F"),
        axes=header.get_best_affine()[:3, :3] * millimetres if oriented else None,
        slope=1.0 if slope is None else slope,
        intercept=intercept or 0.0,
        window=(low, high) if -math.inf < low < high < math.inf else None,
    )
    return _stack(volume, named_as_mask)


def nrrd_stack(content: bytes, *, named_as_mask: bool) -> Stack:
    stream = io.BytesIO(content)
    header = nrrd.read_header(stream)
    if "data file" in header or "datafile" in header:
        raise UnusableImage("its pixels are in another file; save it as one .nrrd file")
    if "Segment0_ID" in header:
        raise NotAnImage("it is a segmentation")
    if set(header.get("kinds", ())) - {"domain", "space", "???", "none"}:
        raise UnusableImage("it holds colours, vectors or time points; save one grey volume a file")
    shape = tuple(header["sizes"].tolist())
    # pynrrd's own reading of the pixels would unpack them without a limit.
    dtype = nrrd.reader._determine_datatype(header)
    _check_layout(shape, dtype)
    unpack: dict[str, Any] = {
        "gzip": gzip.open,
        "gz": gzip.open,
        "bzip2": bz2.open,
        "bz2": bz2.open,
    }
    if header["encoding"] not in (*unpack, "raw") or any(map(header.get, _NRRD_SKIPS)):
        raise UnusableImage("its encoding is not read; save it as raw or gzip")
    packed = stream if header["encoding"] == "raw" else unpack[header["encoding"]](stream)
    pixels = read_exactly(packed, math.prod(shape) * dtype.itemsize)
    axes = None
    if (signs := _NRRD_SPACES.get(header.get("space", "").lower())) and len(shape) == 3:
        axes = (header["space directions"] * signs).T if "space directions" in header else None
    stored = np.frombuffer(pixels, dtype).reshape(shape, order="F")
    return _stack(_Volume(stored, axes), named_as_mask)


def _check_layout(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if (volumes := math.prod(shape[3:])) > 1:
        raise UnusableImage(f"it holds {volumes:,} volumes; save each as a file of its own")
    if dtype.kind not in "iuf" or len(shape) < 2:
        raise UnusableImage("it is not a grey image or volume")
    check_size(*shape[:3])


def _stack(volume: _Volume, named_as_mask: bool) -> Stack:
    stored = volume.stored.reshape((*volume.stored.shape, 1)[:3], order="F")
    facts: dict[str, Any] = {"irregularities": ("unoriented",)}
    slices = stored.T
    if volume.axes is not None and np.linalg.matrix_rank(np.nan_to_num(volume.axes)) == 3:
        slices, facts = _turned(stored, volume.axes)
    ends = np.array([stored.min(), stored.max()], float) * volume.slope + volume.intercept
    low, high = sorted(ends.tolist())
    if named_as_mask and 0 <= low <= high <= 255 and len(np.unique(stored)) < _MASK_VALUES:
        raise NotAnImage("it is a mask, by its name and its few values")
    eight_bits = (
        stored.dtype == np.uint8 and (volume.slope, volume.intercept) == (1, 0) and high > 1
    )
    unwindowed: Scaling = "full_range" if eight_bits else "data_range"

    def frame(index: int) -> Frame:
        values = (slices[index] * float(volume.slope) + volume.intercept).astype(np.float32)
        # The format names no units, but nothing other than CT goes this far below zero.
        hounsfield = low < _BELOW_FAT_HU
        black, white = volume.window or ((0, 255) if eight_bits else (low, high))
        shown = Picture(np.ascontiguousarray(values), black, white, hounsfield=hounsfield)
        return plain_frame(slices[index], shown, "window" if volume.window else unwindowed)

    return Stack(len(slices), frame, facts)


def _turned(stored: NDArray[Any], axes: Floats) -> tuple[NDArray[Any], dict[str, Any]]:
    """Axial, unless the volume was plainly acquired in another plane."""
    lies = orientations.io_orientation(nibabel.affines.from_matvec(axes))
    steps = np.linalg.norm(axes, axis=0)
    by_side = np.argsort(lies[:, 0])
    coarseness = steps[by_side] * (1, 1, _CLEARLY_COARSER)
    coarseness[np.array(stored.shape)[by_side] == 1] = np.inf
    plane = int(coarseness.argmax())
    view, layout = list(_LAYOUTS.items())[plane]
    turn = orientations.ornt_transform(lies, orientations.axcodes2ornt(layout))
    slices = orientations.apply_orientation(stored, turn)
    depths = np.arange(len(slices)) * steps[by_side][plane]
    positions = tuple(depths.round(3).tolist()) if len(slices) > 1 else ()
    return slices, {"view": view, "positions": positions}
