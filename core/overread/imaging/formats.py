"""Telling a file's format by its content: PACS exports seldom have a useful extension."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

from overread.imaging.faults import NotAnImage, UnusableImage

Format = Literal["dicom", "photo", "nifti", "nrrd", "npz"]

START_BYTES = 4096
GZIP_MAGIC = b"\x1f\x8b"
_KNOWN = "DICOM, PNG, JPEG, TIFF, NIfTI, NRRD or .npz"
_PHOTO_MAGIC = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_BARE_DICOM_GROUPS = (b"\x08\0", b"\x02\0")
_IMAGE_SUFFIXES = (
    *(".dcm", ".dicom", ".ima", ".png", ".jpg", ".jpeg", ".tif", ".tiff"),
    *(".nii", ".nii.gz", ".nrrd", ".npz"),
)
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".iso")
_OTHER_IMAGES = (".hdr", ".img", ".mha", ".mhd", ".npy", ".svs", ".bmp", ".gif", ".webp", ".heic")


def format_of(path: Path, start: bytes) -> Format:
    name = path.name.lower()
    if start[128:132] == b"DICM":
        return "dicom"
    if start.startswith(_PHOTO_MAGIC):
        return "photo"
    if start.startswith(b"NRRD000"):
        return "nrrd"
    if start.startswith(b"PK") and name.endswith(".npz"):
        return "npz"
    if _is_nifti(start):
        return "nifti"
    if start.startswith(_BARE_DICOM_GROUPS) and len(start) >= 132:
        return "dicom"
    if name.startswith("._"):
        raise NotAnImage("it is a macOS companion file")
    # What looks like the suffix of a file that is named by its UID is a number.
    if not start and (name.endswith(_IMAGE_SUFFIXES) or not path.suffix.strip(".0123456789")):
        raise UnusableImage("it is empty")
    if name.endswith(_IMAGE_SUFFIXES):
        raise UnusableImage(f"it is named like an image, but is not {_KNOWN}")
    if name.endswith(_OTHER_ARCHIVES):
        raise NotAnImage("it is an archive other than .zip; unpack it to add what it holds")
    if name.endswith(_OTHER_IMAGES):
        raise NotAnImage("its format is not read; if it is a study, convert it to PNG or NIfTI")
    raise NotAnImage(f"it is not a {_KNOWN} file")


def _is_nifti(start: bytes) -> bool:
    if start.startswith(GZIP_MAGIC):
        with suppress(zlib.error):
            start = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(start, START_BYTES)
    return start[344:348] == b"n+1\0" or start[4:8] == b"n+2\0"
