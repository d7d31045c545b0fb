"""A DICOM file as a stack of frames."""

import io
from functools import partial
from typing import Any

from pydicom import Dataset
from pydicom.filereader import read_partial

from overread.imaging.dicom_display import dicom_frame, dicom_sketch
from overread.imaging.dicom_file import frame_count, open_dicom
from overread.imaging.dicom_header import header_facts, is_secondary_capture
from overread.imaging.dicom_place import check_not_mosaic, is_localiser, placement
from overread.imaging.stack import Stack

_SERIES_UID_TAG = 0x0020000E


def dicom_stack(content: bytes) -> Stack:
    dataset = open_dicom(content)
    check_not_mosaic(dataset)
    return Stack(
        count=frame_count(dataset),
        frame=partial(dicom_frame, dataset),
        facts=header_facts(dataset) | {"is_dicom": True},
        place=partial(placement, dataset),
        localiser=is_localiser(dataset),
        codec=_codec(dataset),
        sketch=partial(dicom_sketch, dataset),
    )


def lost_header(start: bytes) -> dict[str, Any] | None:
    """From the start of a refused file. None if it could not have held its study's finding."""
    dataset = read_partial(io.BytesIO(start), lambda tag, *_: tag > _SERIES_UID_TAG, force=True)
    if is_localiser(dataset) or is_secondary_capture(dataset):
        return None
    return header_facts(dataset)


def _codec(dataset: Dataset) -> str:
    syntax = dataset.file_meta.TransferSyntaxUID
    grey = str(dataset.get("PhotometricInterpretation")).startswith("MONOCHROME")
    if not (syntax.is_compressed and grey and dataset.SamplesPerPixel == frame_count(dataset) == 1):
        return ""
    settings = ("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation")
    return repr([syntax, *map(dataset.get, settings)])
