import gzip
import io
import struct
import zipfile
import zlib

import nibabel
import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from overread.imaging import limits
from overread.imaging.faults import UnusableImage
from overread.imaging.files import Files
from support.images import found_in
from support.site import dicom, save

SMALL = np.zeros((2, 2), np.uint16)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def listing(tmp_path, content):
    (tmp_path / "a.zip").write_bytes(content)
    with Files() as files:
        return files.list_archive(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("header", "limit"),
    [
        ({"Rows": 60000, "Columns": 60000}, "150,000,000"),
        ({"NumberOfFrames": 10**6}, "20,000"),
        ({"Rows": 5000, "Columns": 5000, "NumberOfFrames": 1000}, "2,000,000,000"),
    ],
)
def test_dicom_is_refused_by_its_header(tmp_path, header, limit):
    with pytest.raises(UnusableImage, match=f"over the limit of {limit}"):
        found_in(save(dicom(SMALL, **header), tmp_path / "a"))


def test_a_png_is_refused_by_its_header(tmp_path):
    Image.fromarray(SMALL).save(path := tmp_path / "a.png")
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", 90000, 90000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(UnusableImage, match="90,000 x 90,000 pixels, over the limit"):
        found_in(path)


def test_a_nifti_is_refused_by_its_header_or_by_what_follows_its_pixels(tmp_path):
    image = nibabel.Nifti1Image(np.zeros((2, 2, 2), np.uint8), np.eye(4))
    (path := tmp_path / "a.nii.gz").write_bytes(gzip.compress(image.to_bytes() + bytes(2**21)))
    with pytest.raises(UnusableImage, match="more pixels than its header"):
        found_in(path)
    image.header.set_data_shape((9000, 9000, 9000))
    path.write_bytes(gzip.compress(image.header.binaryblock + bytes(100)))
    with pytest.raises(UnusableImage, match="over the limit"):
        found_in(path)


def test_nothing_is_unpacked_to_many_times_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 10**6)
    blank = np.zeros((1, 2000, 2000), np.uint16)
    dataset = dicom(blank[0])
    dataset.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    np.savez_compressed(tmp_path / "a.npz", images=blank)
    for path in (save(dataset, tmp_path / "a"), tmp_path / "a.npz"):
        with pytest.raises(UnusableImage, match="250 times its size"):
            found_in(path)
    with pytest.raises(UnusableImage, match="250 times its size"):
        listing(tmp_path, zipped({"inner.zip": zipped({"a": blank.tobytes()})}))


def test_archives_nest_three_deep(tmp_path):
    three = zipped({"b.zip": zipped({"in/c.ZIP": zipped({"d.zip/e": b"found"})})})
    assert listing(tmp_path, three).files == ["b.zip/in/c.ZIP/d.zip/e"]
    with Files() as files:
        assert files.open(tmp_path / "a.zip/b.zip/in/c.ZIP/d.zip/e").read() == b"found"
    with pytest.raises(UnusableImage, match="over 3 deep"):
        listing(tmp_path, zipped({"more.zip": three}))


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_FILES", "MAX_ARCHIVE_BYTES"])
def test_an_archives_totals_are_limited(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UnusableImage, match="the limit"):
        listing(tmp_path, zipped(dict.fromkeys("abc", b"x")))


def test_names_that_leave_the_archive_are_refused_and_nothing_is_written(tmp_path):
    names = ["../out", "/out", "C:\\out", "in/../../out", "..\\out2"]
    inside = listing(tmp_path, zipped(dict.fromkeys([*names, ".\\in\\kept"], b"x")))
    assert inside.files == ["in/kept"]
    assert list(inside.refused.values()) == ["its path leads outside the archive"] * len(names)
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def test_two_files_of_one_name_are_refused(tmp_path):
    assert "several" in listing(tmp_path, zipped({"a/b": b"1", "a\\b": b"2"})).refused["a/b"]


def test_a_flipped_bit_in_an_archive_is_refused(tmp_path):
    content = save(dicom(SMALL + 0x0707), tmp_path / "a").read_bytes()
    packed = zipped({"a": content}, zipfile.ZIP_STORED).replace(b"\7" * 8, b"\7" * 7 + b"\6")
    (tmp_path / "a.zip").write_bytes(packed)
    with pytest.raises(UnusableImage, match="damaged"):
        found_in(tmp_path / "a.zip/a")
