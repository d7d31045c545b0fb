"""Opening a DICOM file, and decoding its stored pixel values."""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, dcmread, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import generate_frames

from overread.imaging.faults import NotAnImage, UnusableImage, check_size

_PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_PIXEL_MODULE = ("Rows", "Columns", "SamplesPerPixel", "BitsAllocated", "BitsStored", "HighBit")
_DERIVED_MAPS = (uid.SegmentationStorage, uid.RTDoseStorage, uid.ParametricMapStorage)
_END_OF_CODESTREAM = b"\xff\xd9"


def open_dicom(content: bytes) -> Dataset:
    dataset = dcmread(io.BytesIO(content), force=True)
    if dataset.get("SOPClassUID") in _DERIVED_MAPS:
        raise NotAnImage(f"it is a map made from images ({dataset.SOPClassUID.name})")
    if not any(keyword in dataset for keyword in _PIXEL_KEYWORDS):
        sop_class = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
        # A file that is cut short reads as a data set that merely lacks its last elements.
        if not sop_class or "Image Storage" in sop_class.name or "Rows" in dataset:
            raise UnusableImage("it has no pixel data: the file is incomplete or cut short")
        raise NotAnImage(f"it is a DICOM object without an image ({sop_class.name})")
    if (frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise UnusableImage(f"it holds {frames} frames, and only single images are read")
    check_size(dataset.Rows, dataset.Columns)
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = _syntax_as_read(dataset)
    return dataset


def stored_values(dataset: Dataset) -> NDArray[Any]:
    """Unused high bits masked, colour as RGB; no rescale, window or polarity."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax.is_compressed and syntax != uid.RLELossless:
        # Some decoders fill the rest of a cut codestream with grey.
        frame = next(generate_frames(dataset.PixelData, number_of_frames=1))
        if _END_OF_CODESTREAM not in frame[-64:]:
            raise UnusableImage("its compressed pixel data are cut short")
    if syntax == uid.JPEGExtended12Bit and dataset.BitsStored > 8:
        values = _decode_with_itk(dataset)
    else:
        values = dataset.pixel_array
    if values.shape[:2] != (dataset.Rows, dataset.Columns):
        raise UnusableImage("its pixel data do not have the size that its header states")
    return _keep_stored_bits(values, dataset)


def _syntax_as_read(dataset: Dataset) -> uid.UID:
    implicit, little_endian = dataset.original_encoding
    if implicit:
        return uid.ImplicitVRLittleEndian
    return uid.ExplicitVRLittleEndian if little_endian else uid.ExplicitVRBigEndian


def _keep_stored_bits(values: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    if values.dtype.kind == "f" or values.ndim == 3:
        return values
    bits = int(dataset.BitsStored)
    if int(dataset.get("HighBit") or bits - 1) > bits - 1:
        raise UnusableImage("its pixels are stored in the high bits, a retired form")
    kept: NDArray[Any] = values.astype(np.int32 if bits < 31 else np.int64) & (2**bits - 1)
    if dataset.PixelRepresentation:
        kept[kept >= 2 ** (bits - 1)] -= 2**bits
    return kept


def _decode_with_itk(dataset: Dataset) -> NDArray[Any]:
    """pydicom's only decoder for 12-bit JPEG is GPL.

    ITK rescales and inverts as it reads, so it gets a copy with nothing but the pixels.
    """
    import SimpleITK

    bare = Dataset()
    bare.file_meta = FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = dataset.file_meta.TransferSyntaxUID
    bare.SOPClassUID, bare.SOPInstanceUID = uid.SecondaryCaptureImageStorage, uid.generate_uid()
    bare.PhotometricInterpretation, bare.PixelRepresentation = "MONOCHROME2", 0
    for keyword in (*_PIXEL_MODULE, "PixelData"):
        bare[keyword] = dataset[keyword]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pixels.dcm")
        bare.save_as(path, enforce_file_format=True)
        return np.asarray(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(str(path)))[0])
