"""A DICOM file as a stack of frames."""

from functools import partial

from pydicom import Dataset

from overread.imaging.dicom_display import dicom_frame, dicom_sketch
from overread.imaging.dicom_file import frame_count, open_dicom
from overread.imaging.dicom_header import header_facts
from overread.imaging.dicom_place import check_not_mosaic, is_localiser, placement
from overread.imaging.stack import Stack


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


def _codec(dataset: Dataset) -> str:
    syntax = dataset.file_meta.TransferSyntaxUID
    grey = str(dataset.get("PhotometricInterpretation")).startswith("MONOCHROME")
    if not (syntax.is_compressed and grey and dataset.SamplesPerPixel == frame_count(dataset) == 1):
        return ""
    settings = ("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation")
    return repr([syntax, *map(dataset.get, settings)])
