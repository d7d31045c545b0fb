"""Opening a DICOM file, and decoding its stored pixel values."""

import io
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, dcmread, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate, generate_frames, get_frame
from pydicom.filereader import read_dataset
from pydicom.pixels.utils import get_expected_length, pixel_array

from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.limits import check_bytes, check_expansion, check_size

_PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_PIXEL_MODULE = ("Rows", "Columns", "SamplesPerPixel", "BitsAllocated", "BitsStored", "HighBit")
_DERIVED_MAPS = (uid.SegmentationStorage, uid.RTDoseStorage, uid.ParametricMapStorage)
_END_OF_CODESTREAM = b"\xff\xd9"
_META_AT = 132


class MediaIndex(NotAnImage):
    def __init__(self, files: tuple[str, ...]) -> None:
        super().__init__("it is a DICOMDIR, the index of a disc's files")
        self.files = files


def open_dicom(content: bytes) -> Dataset:
    _check_inflated_size(content)
    dataset = dcmread(io.BytesIO(content), force=True)
    if "DirectoryRecordSequence" in dataset:
        raise MediaIndex(_indexed_files(dataset))
    if dataset.get("SOPClassUID") in _DERIVED_MAPS:
        raise NotAnImage(f"it is a map made from images ({dataset.SOPClassUID.name})")
    if not any(keyword in dataset for keyword in _PIXEL_KEYWORDS):
        sop_class = dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID")
        # A file that is cut short reads as a data set that merely lacks its last elements.
        if not sop_class or "Image Storage" in sop_class.name or "Rows" in dataset:
            raise UnusableImage("it has no pixel data: the file is incomplete or cut short")
        raise NotAnImage(f"it is a DICOM object without an image ({sop_class.name})")
    if "TotalPixelMatrixRows" in dataset:
        raise UnusableImage("it is a whole slide; cut it into tiles of the model's size")
    if missing := [name for name in _PIXEL_MODULE[:4] if not dataset.get(name)]:
        raise UnusableImage(f"its header does not state {missing[0]}")
    check_size(dataset.Rows, dataset.Columns, frame_count(dataset))
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = _syntax_as_read(dataset)
    _check_frames(dataset)
    return dataset


def frame_count(dataset: Dataset) -> int:
    return int(dataset.get("NumberOfFrames") or 1)


def stored_values(dataset: Dataset, index: int) -> NDArray[Any]:
    """Unused high bits masked, colour as RGB; no rescale, window or polarity."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax == uid.JPEGExtended12Bit and dataset.BitsStored > 8:
        values = _decode_with_itk(dataset, index)
    else:
        try:
            values = pixel_array(dataset, index=index)
        except (RuntimeError, NotImplementedError) as error:
            raise UnusableImage(f"its pixels ({syntax.name}) cannot be decoded") from error
    if values.shape[:2] != (dataset.Rows, dataset.Columns):
        raise UnusableImage("its pixel data do not have the size that its header states")
    return _keep_stored_bits(values, dataset)


def _check_inflated_size(content: bytes) -> None:
    """pydicom inflates a deflated file whole, whatever size that comes to."""
    if uid.DeflatedExplicitVRLittleEndian.encode() not in content[:4096]:
        return
    stream = io.BytesIO(content)
    stream.seek(_META_AT if content[_META_AT - 4 : _META_AT] == b"DICM" else 0)
    meta = read_dataset(stream, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        return
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while not inflater.eof and (piece := stream.read(2**14)):
        size += len(inflater.decompress(piece))
        check_bytes(size)
        check_expansion(len(content), size)


def _indexed_files(dataset: Dataset) -> tuple[str, ...]:
    in_use = (at for at in dataset.DirectoryRecordSequence if at.get("RecordInUseFlag") != 0)
    paths = filter(None, (record.get("ReferencedFileID") for record in in_use))
    return tuple(path if isinstance(path, str) else "/".join(path) for path in paths)


def _check_frames(dataset: Dataset) -> None:
    syntax, stated = dataset.file_meta.TransferSyntaxUID, frame_count(dataset)
    if syntax in uid.MPEGTransferSyntaxes:
        raise UnusableImage("it is a video (MPEG), which is not read; export it as frames")
    if syntax.is_compressed:
        frames = generate_frames(dataset.PixelData, number_of_frames=stated)
        ended = [_END_OF_CODESTREAM in frame[-64:] for frame in frames]
        # Some decoders fill the rest of a cut codestream with grey.
        if syntax != uid.RLELossless and not all(ended):
            raise UnusableImage("its compressed pixel data are cut short")
        held = len(ended)
    else:
        size = next(len(dataset[name].value or b"") for name in _PIXEL_KEYWORDS if name in dataset)
        expected = get_expected_length(dataset)
        if size < expected:
            raise UnusableImage("its pixel data are cut short")
        held = max(stated, (size - expected % 2) * stated // expected)
    groups = dataset.get("PerFrameFunctionalGroupsSequence")
    if held != stated or (groups and len(groups) != stated):
        raise UnusableImage(f"it does not hold the {stated:,} frame(s) that its header states")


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


def _decode_with_itk(dataset: Dataset, index: int) -> NDArray[Any]:
    """pydicom's only decoder for 12-bit JPEG is GPL.

    ITK rescales and inverts as it reads, so it gets a copy with nothing but the pixels.
    """
    import SimpleITK

    bare = Dataset()
    bare.file_meta = FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = dataset.file_meta.TransferSyntaxUID
    bare.SOPClassUID, bare.SOPInstanceUID = uid.SecondaryCaptureImageStorage, uid.generate_uid()
    bare.PhotometricInterpretation, bare.PixelRepresentation = "MONOCHROME2", 0
    for keyword in _PIXEL_MODULE:
        bare[keyword] = dataset[keyword]
    codestream = get_frame(dataset.PixelData, index, number_of_frames=frame_count(dataset))
    bare.add_new("PixelData", "OB", encapsulate([codestream]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pixels.dcm")
        bare.save_as(path, enforce_file_format=True)
        return np.asarray(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(str(path)))[0])
