"""Where a CT, MR or PET frame lies, and what sets it apart from others at the same place."""

import re
import sys

import numpy as np
from pydicom import Dataset

from overread.domain.sources import Placement
from overread.imaging.dicom_groups import functional_group, numbers
from overread.imaging.dicom_header import is_secondary_capture, text_of
from overread.imaging.faults import UnusableImage
from overread.imaging.frame import Frame

_SECTIONAL = ("CT", "MR", "PT")
_LOCALISER = re.compile(r"locali[sz]|scout|topogram|surview|scanogram|\bsurvey\b|\bloc\b", re.I)


def is_localiser(dataset: Dataset) -> bool:
    modality, image_type = text_of(dataset, "Modality"), text_of(dataset, "ImageType").upper()
    # A CT header says which it is, whatever the protocol is called.
    if modality not in _SECTIONAL or (modality == "CT" and "AXIAL" in image_type):
        return False
    description = text_of(dataset, "SeriesDescription").replace("_", " ")
    return "LOCALIZER" in image_type or bool(_LOCALISER.search(description))


def check_not_mosaic(dataset: Dataset) -> None:
    if "MOSAIC" in text_of(dataset, "ImageType").upper():
        raise UnusableImage("it is a mosaic of many slices; convert it to NIfTI")


def placement(dataset: Dataset, index: int, frame: Frame) -> Placement | None:
    if text_of(dataset, "Modality") not in _SECTIONAL or is_secondary_capture(dataset):
        return None
    # The one position of an older multi-frame object is only that of its first frame.
    if _numbers(dataset, "NumberOfFrames") > (1,) and not dataset.get(
        "PerFrameFunctionalGroupsSequence"
    ):
        return None

    def group(keyword: str) -> Dataset:
        return functional_group(dataset, keyword, index)

    position = _numbers(group("PlanePositionSequence"), "ImagePositionPatient")
    orientation = _numbers(group("PlaneOrientationSequence"), "ImageOrientationPatient")
    if len(position) != 3 or len(orientation) != 6 or not _at_right_angles(orientation):
        return None
    content = group("FrameContentSequence")
    moment = _numbers(content, "TemporalPositionIndex", "TemporalPositionIdentifier")
    acquisition = _numbers(content, "FrameAcquisitionNumber", "AcquisitionNumber")
    echo = _numbers(group("MREchoSequence"), "EffectiveEchoTime", "EchoTime")
    contrast = (
        [round(milliseconds) for milliseconds in echo],
        _numbers(dataset, "EchoNumbers"),
        _numbers(group("MRDiffusionSequence"), "DiffusionBValue"),
        text_of(content, "StackID"),
        frame.stored.shape,
    )
    kinds = ("ImageType", "FrameType", "ComplexImageComponent")
    image_type = [text_of(group("MRImageFrameTypeSequence"), keyword) for keyword in kinds]
    return Placement(
        frame=index,
        position=position,
        orientation=orientation,
        contrast=sys.intern(repr(contrast)),
        image_type=sys.intern(repr([echo, *image_type])),
        acquisition=((*moment, 0.0)[0], (*acquisition, 0.0)[0]),
        instance=(*_numbers(dataset, "InstanceNumber"), 0.0)[0],
        span=frame.span,
    )


def _numbers(dataset: Dataset, *keywords: str) -> tuple[float, ...]:
    try:
        values = tuple(value for keyword in keywords for value in numbers(dataset, keyword))
    except Exception:
        return ()
    return values if np.isfinite(values).all() else ()


def _at_right_angles(orientation: tuple[float, ...]) -> bool:
    along, down = np.reshape(orientation, (2, 3))
    return bool(np.allclose([along @ along, down @ down, along @ down], [1, 1, 0], atol=0.02))
