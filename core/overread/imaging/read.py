"""The one way from a file to the picture that a viewer shows and a model is given."""

import hashlib
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from overread.domain.cases import ImageFacts
from overread.domain.picture import Picture
from overread.imaging.dicom_display import dicom_picture
from overread.imaging.dicom_file import open_dicom
from overread.imaging.dicom_header import header_facts
from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.photo import photo_picture

_PHOTO_MAGIC = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BARE_DICOM_GROUPS = (b"\x08\0", b"\x02\0")
_IMAGE_SUFFIXES = {".dcm", ".dicom", ".ima", ".png", ".jpg", ".jpeg", ".tif", ".tiff"}


def read_image(path: Path, expected_sha256: str | None = None) -> tuple[Picture, ImageFacts]:
    """Raises NotAnImage or UnusableImage, with a reason that does not name the file."""
    try:
        is_dicom = _is_dicom(path)
        content = path.read_bytes()
    except OSError as error:
        raise UnusableImage(f"it cannot be read: {error.strerror}") from error
    sha256 = hashlib.sha256(content).hexdigest()
    if expected_sha256 not in (None, sha256):
        raise UnusableImage("it has changed since it was added")
    header = {}
    try:
        # The libraries' warnings quote header values, which may identify a patient.
        with warnings.catch_warnings(action="ignore"):
            if is_dicom:
                dataset = open_dicom(content)
                picture, scaling = dicom_picture(dataset)
                header = header_facts(dataset)
            else:
                picture, scaling = photo_picture(content)
    except (NotAnImage, UnusableImage):
        raise
    except Exception as error:
        # Parsers and codecs raise almost any type on a damaged file.
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise UnusableImage(f"it is damaged or cannot be decoded: {detail}") from error
    if not np.isfinite(picture.values).all():
        raise UnusableImage("some of its pixel values are not numbers")
    picture = _grey_if_colourless(picture)
    rows, columns = picture.values.shape[:2]
    return picture, ImageFacts(
        sha256=sha256,
        is_dicom=is_dicom,
        rows=rows,
        columns=columns,
        colour=picture.colour,
        scaling=scaling,
        **header,
    )


def _is_dicom(path: Path) -> bool:
    """By content: PACS exports seldom have a useful extension."""
    if path.exists() and not path.is_file():
        raise NotAnImage("it is not an ordinary file")
    with path.open("rb") as stream:
        start = stream.read(132)
    if start[128:] == b"DICM":
        return True
    if start.startswith(_PHOTO_MAGIC):
        return False
    if start.startswith(_BARE_DICOM_GROUPS) and len(start) == 132:
        return True
    if path.name.startswith("._"):
        raise NotAnImage("it is a macOS companion file")
    named_as_image = path.suffix.lower() in _IMAGE_SUFFIXES
    if not start and (named_as_image or not path.suffix):
        raise UnusableImage("it is empty")
    if named_as_image:
        raise UnusableImage("it is named like an image, but is not DICOM, PNG, JPEG or TIFF")
    raise NotAnImage("it is not a DICOM, PNG, JPEG or TIFF file")


def _grey_if_colourless(picture: Picture) -> Picture:
    values = picture.values
    if picture.colour and (values[..., 1:] == values[..., :1]).all():
        return replace(picture, values=np.ascontiguousarray(values[..., 0]))
    return picture
