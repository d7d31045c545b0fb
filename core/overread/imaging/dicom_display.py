"""From stored DICOM values to displayed ones: modality LUT, window, polarity (PS3.3 C.11)."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut

from overread.domain.cases import Scaling
from overread.domain.picture import Picture, window_limits
from overread.domain.record import Booleans, Floats
from overread.imaging.dicom_file import stored_values
from overread.imaging.dicom_groups import first_number, functional_group
from overread.imaging.faults import UnusableImage
from overread.imaging.frame import Frame


def dicom_frame(dataset: Dataset, index: int) -> Frame:
    return _frame(stored_values(dataset, index), dataset, index)


def dicom_sketch(dataset: Dataset) -> Frame | None:
    frame = _frame(np.zeros((1, 1), np.int32), dataset, 0)
    if frame.scaling not in ("window", "lookup_table"):
        return None
    return replace(frame, stored=np.broadcast_to(0, (dataset.Rows, dataset.Columns)))


def _frame(stored: NDArray[Any], dataset: Dataset, index: int) -> Frame:
    photometric = str(dataset.PhotometricInterpretation).strip()
    if photometric == "PALETTE COLOR":
        return _colour_frame(_palette_picture(stored, dataset), "lookup_table")
    if stored.ndim == 3:
        top = 2**dataset.BitsStored - 1
        return _colour_frame(Picture(stored.astype(np.float32), 0, top), "full_range")
    if photometric not in ("MONOCHROME1", "MONOCHROME2"):
        raise UnusableImage(f"its photometric interpretation, {photometric}, is not read")
    # MONOCHROME1 and an INVERSE presentation shape state the same single inversion.
    inverted = photometric == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE"
    padding = _padding(stored, dataset)
    rescale = functional_group(dataset, "PixelValueTransformationSequence", index)
    measured = _modality_values(stored, rescale, dataset)
    voi = functional_group(dataset, "FrameVOILUTSequence", index)
    values, low, high, scaling = _windowed(measured, padding, voi, dataset)
    hounsfield = _in_hounsfield_units(rescale, dataset)
    shown = Picture(values, low, high, inverted, hounsfield and values is measured)
    if padded := padding.any():
        black = max(high, values.max()) if inverted else min(low, values.min())
        shown = replace(shown, values=np.where(padding, np.float32(black), values))
    whole_range = None if stored.dtype.kind == "f" else _stored_range(dataset)
    return Frame(
        shown, scaling, stored, whole_range, measured, hounsfield, padding if padded else None
    )


def _colour_frame(shown: Picture, scaling: Scaling) -> Frame:
    return Frame(shown, scaling, shown.values, (shown.low, shown.high), shown.values)


def _stored_range(dataset: Dataset) -> tuple[float, float]:
    levels = 2 ** int(dataset.BitsStored)
    lowest = -levels // 2 if dataset.PixelRepresentation else 0
    return lowest, lowest + levels - 1


def _in_hounsfield_units(rescale: Dataset, dataset: Dataset) -> bool:
    """Not so a screenshot, which has no rescale, or a spectral map, which names other units."""
    units = str(rescale.get("RescaleType") or "HU").upper()
    return (
        dataset.get("Modality") == "CT"
        and first_number(rescale, "RescaleIntercept") is not None
        and int(dataset.get("BitsStored") or 32) > 8
        and units.startswith(("HU", "HOUNS", "US"))
    )


def _palette_picture(stored: NDArray[Any], dataset: Dataset) -> Picture:
    colours = apply_color_lut(stored, dataset)[..., :3]
    # Some writers put 8-bit colours in 16-bit entries.
    palette_top = apply_color_lut(np.arange(2**dataset.BitsStored), dataset).max()
    return Picture(colours.astype(np.float32), 0, 255 if palette_top < 256 else 65535)


def _modality_values(stored: NDArray[Any], rescale: Dataset, dataset: Dataset) -> Floats:
    if dataset.get("ModalityLUTSequence"):
        return _look_up(stored, dataset.ModalityLUTSequence[0], dataset)[0]
    slope = first_number(rescale, "RescaleSlope")
    if slope == 0:
        raise UnusableImage("its rescale slope is zero")
    intercept = first_number(rescale, "RescaleIntercept") or 0.0
    return stored.astype(np.float32) * np.float32(slope or 1.0) + np.float32(intercept)


def _windowed(
    values: Floats, padding: Booleans, voi: Dataset, dataset: Dataset
) -> tuple[Floats, float, float, Scaling]:
    if voi.get("VOILUTSequence"):
        mapped, top = _look_up(values, voi.VOILUTSequence[0], dataset)
        return mapped, 0.0, top, "lookup_table"
    centre, width = first_number(voi, "WindowCenter"), first_number(voi, "WindowWidth")
    if centre is not None and width is not None and width > 0:
        function = voi.get("VOILUTFunction") or "LINEAR"
        if function == "SIGMOID":
            return 0.5 + 0.5 * np.tanh(2 * (values - centre) / width), 0.0, 1.0, "window"
        # LINEAR is defined for whole-numbered values, and only from a width of one.
        if function == "LINEAR_EXACT" or width <= 1:
            return values, centre - width / 2, centre + width / 2, "window"
        return values, *window_limits(centre, width), "window"
    anatomy = values if padding.all() else values[~padding]
    low, high = float(anatomy.min()), float(anatomy.max())
    if dataset.get("BitsStored") == 8 and low >= 0 and 1 < high <= 255:
        return values, 0.0, 255.0, "full_range"
    return values, low, high, "data_range"


def _look_up(values: NDArray[Any], item: Dataset, dataset: Dataset) -> tuple[Floats, float]:
    """The mapped values and the table's top. pydicom's version wraps round on 8-bit entries."""
    entries, first, bits = item.LUTDescriptor
    entries = entries % 2**16 or 2**16
    if isinstance(item.LUTData, bytes):
        order = "<" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">"
        packed = bits == 8 and len(item.LUTData) < 2 * entries
        table = np.frombuffer(item.LUTData, "u1" if packed else f"{order}u2")
    else:
        table = np.atleast_1d(np.asarray(item.LUTData))
    if len(table) < entries:
        raise UnusableImage("its look-up table is shorter than its descriptor says")
    if first >= 2**15 and values.min() < 0:
        first -= 2**16
    positions = np.clip(np.rint(values).astype(np.int64) - first, 0, entries - 1)
    top = 2 ** max(bits, int(table.max()).bit_length()) - 1
    return table[positions].astype(np.float32), float(top)


def _padding(stored: NDArray[Any], dataset: Dataset) -> Booleans:
    value = first_number(dataset, "PixelPaddingValue")
    if value is None:
        return np.zeros(stored.shape, dtype=bool)
    limit = first_number(dataset, "PixelPaddingRangeLimit")
    ends = [value, value if limit is None else limit]
    if dataset.get("PixelRepresentation"):
        ends = [end - 2**16 if end >= 2**15 else end for end in ends]
    return (stored >= min(ends)) & (stored <= max(ends))
