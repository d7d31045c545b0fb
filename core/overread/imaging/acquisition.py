"""Reading how an image was made from its header, without its pixels."""

import math
from contextlib import closing, suppress

from pydicom import Dataset, dcmread
from pydicom.multival import MultiValue

from overread.domain.acquisition import ACQUISITION_FACTS, Acquisition, Fact
from overread.domain.sources import Source
from overread.imaging.dicom_groups import first_number, functional_group
from overread.imaging.faults import decoding
from overread.imaging.files import Files
from overread.imaging.formats import START_BYTES, format_of

_SCALES = {"ExposureInuAs": 1e-3}


def read_acquisition(files: Files, source: Source) -> Acquisition:
    """Of a volume's middle slice. Empty for an image that is not DICOM."""
    part, frame = source.slices[source.count // 2]
    path = source.folder / part.file
    with decoding(), closing(files.open(path)) as stream:
        if format_of(path, stream.read(START_BYTES)) != "dicom":
            return {}
        stream.seek(0)
        header = dcmread(stream, stop_before_pixels=True, force=True)
        values = {name: _value(header, frame, fact) for name, fact in ACQUISITION_FACTS.items()}
    return {name: value for name, value in values.items() if value is not None}


def _value(header: Dataset, frame: int, fact: Fact) -> str | float | None:
    for keyword in fact.keywords:
        # A malformed value is unknown, and never costs the image.
        with suppress(Exception):
            holder = functional_group(header, fact.group, frame) if fact.group else header
            if fact.unit is None:
                value = holder.get(keyword)
                parts = value if isinstance(value, MultiValue) else [value]
                if text := " ".join(str(at).strip(" \0") for at in parts if at is not None).strip():
                    return text
            elif (number := first_number(holder, keyword)) is not None and math.isfinite(number):
                return number * _SCALES.get(keyword, 1)
    return None
