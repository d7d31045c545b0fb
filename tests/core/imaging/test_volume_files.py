import gzip
import itertools

import nibabel
import numpy as np
import pytest
import SimpleITK

from overread.imaging.faults import NotAnImage, UnusableImage
from support.images import found_in, frames_of, read_frames
from support.shared import shared

# Slices from feet to head, rows from front to back, columns from the patient's right to left.
BODY = np.random.default_rng(0).integers(-1000, 1000, (5, 6, 7)).astype(np.int16)
STORED_AS = [
    "".join(order)
    for sides in (("L", "P", "S"), ("R", "A", "S"), ("L", "A", "I"))
    for order in itertools.permutations(sides)
]


def write(path, spacing=(1, 1, 1), stored_as="LPS", body=BODY):
    image = SimpleITK.GetImageFromArray(body)
    image.SetSpacing(spacing)
    SimpleITK.WriteImage(SimpleITK.DICOMOrient(image, stored_as), path, useCompression=True)
    return path


def values(path):
    return np.stack([frame.measured for frame in read_frames(path)[0]])


@pytest.mark.parametrize("suffix", ["nii", "nii.gz", "nrrd"])
def test_a_volume_lies_the_same_way_however_it_is_stored(tmp_path, suffix):
    for stored_as in STORED_AS:
        path = write(tmp_path / f"{stored_as}.{suffix}", stored_as=stored_as)
        assert np.array_equal(values(path), BODY), stored_as
    facts = read_frames(path)[1]
    assert (facts.view, facts.hounsfield, facts.irregularities) == ("AXIAL", True, ())


@pytest.mark.parametrize(
    ("spacing", "view", "expected"),
    [
        ((1, 4, 1), "CORONAL", BODY[::-1].transpose(1, 0, 2)),
        ((4, 1, 1), "SAGITTAL", BODY[::-1, :, ::-1].transpose(2, 0, 1)),
    ],
)
def test_thick_slices_are_kept_in_their_own_plane(tmp_path, spacing, view, expected):
    path = write(tmp_path / "a.nii", spacing, "RAS")
    assert read_frames(path)[1].view == view
    assert np.array_equal(values(path), expected)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_scaled_big_endian_nifti(tmp_path, kind):
    header = kind.header_class(endianness=">")
    image = kind(BODY.T[..., None] / 4, np.diag([-1, -1, 1, 1]), header, dtype=np.int16)
    nibabel.save(image, tmp_path / "a.nii")
    assert nibabel.load(tmp_path / "a.nii").dataobj.slope != 1
    assert values(tmp_path / "a.nii") == pytest.approx(BODY / 4, abs=0.01)


def test_a_volume_without_orientation_says_so(tmp_path):
    nibabel.save(nibabel.Nifti1Image(BODY.T, None), tmp_path / "a.nii")
    assert read_frames(tmp_path / "a.nii")[1].irregularities == ("unoriented",)


def test_a_mask_is_skipped_and_a_scan_with_such_a_name_is_not(tmp_path):
    with pytest.raises(NotAnImage, match="mask"):
        found_in(write(tmp_path / "a_seg.nii.gz", body=(BODY > 0).astype(np.uint8)))
    assert found_in(write(tmp_path / "to_segment.nii.gz"))


@pytest.mark.parametrize("suffix", ["nii", "nii.gz", "nrrd"])
def test_a_cut_volume_is_refused(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UnusableImage, match=r"cut short|damaged"):
        found_in(path)


def test_a_flipped_bit_in_a_packed_volume_is_refused(tmp_path):
    content = write(tmp_path / "a.nii", body=np.tile(BODY, 20)).read_bytes()
    packed = bytearray(gzip.compress(content, compresslevel=0))
    packed[-20] ^= 1
    (tmp_path / "a.nii.gz").write_bytes(packed)
    with pytest.raises(UnusableImage, match="damaged"):
        found_in(tmp_path / "a.nii.gz")


def test_several_volumes_or_numbers_that_are_none_are_refused(tmp_path):
    nibabel.save(nibabel.Nifti1Image(np.zeros((4, 4, 4, 2)), np.eye(4)), tmp_path / "a.nii")
    with pytest.raises(UnusableImage, match="2 volumes"):
        found_in(tmp_path / "a.nii")
    nibabel.save(nibabel.Nifti1Image(np.full((4, 4, 4), np.nan), np.eye(4)), tmp_path / "a.nii")
    with pytest.raises(UnusableImage, match="not numbers"):
        found_in(tmp_path / "a.nii")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(8, 9), (8, 9, 3), (5, 8, 9)])
def test_arrays_give_images_labels_and_splits(tmp_path, shape, order):
    images = np.random.default_rng(0).integers(0, 256, (3, *shape), np.uint8).copy(order)
    arrays = {"test_images": images, "test_labels": np.array([[2], [0], [1]])}
    np.savez_compressed(tmp_path / "a.npz", **arrays, train_images=images[:1])
    found = found_in(tmp_path / "a.npz")
    assert found.cells["a.npz/test_images/2"] == {"split": "test", "label": "1"}
    assert found.cells["a.npz/train_images/0"] == {"split": "train"}
    for entry in (2, 0):
        name = f"a.npz/test_images/{entry}"
        shown = [at.displayed().displayed() for at in frames_of(tmp_path, name, found.images[name])]
        assert np.squeeze(shown) * 255 == pytest.approx(images[entry])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"images": np.zeros((2, 8, 8)), "labels": np.zeros(3)}, "2 images but 3 labels"),
        ({"images": np.zeros((2, 3, 8, 8))}, "shape"),
        ({"images": np.array([{}, {}])}, "objects"),
        ({"images": np.zeros((2, 8, 8)), "labels": np.array([0.2, 1])}, "whole numbers"),
    ],
)
def test_arrays_that_could_be_misread_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(UnusableImage, match=message):
        found_in(tmp_path / "a.npz")


def test_the_real_vessel_volumes():
    path = shared("data/volumes/vesselmnist3d.npz")
    found, name = found_in(path), f"{path.name}/val_images/7"
    assert len(found.images) == 1908
    with np.load(path) as arrays:
        ours = [frame.stored for frame in frames_of(path.parent, name, found.images[name])]
        assert np.array_equal(ours, arrays["val_images"][7])
        assert found.cells[name]["label"] == str(arrays["val_labels"][7, 0])


@pytest.mark.parametrize("kind", [np.float32, np.int64])
def test_widened_8_bit_arrays_keep_their_greys_and_masks_are_no_labels(tmp_path, kind):
    images = np.array([[[51, 102], [102, 153]]], kind)
    np.savez(tmp_path / "a.npz", x=images, y=images > 60)
    found, name = found_in(tmp_path / "a.npz"), "a.npz/x/0"
    (frame,) = frames_of(tmp_path, name, found.images[name])
    assert frame.displayed().displayed().ravel() == pytest.approx([0.2, 0.4, 0.4, 0.6])
    assert found.cells[name] == {}


def test_nrrd_may_state_that_it_skips_nothing(tmp_path):
    header = b"NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 1\nencoding: raw\nbyte skip: 0\n\n"
    (tmp_path / "a.nrrd").write_bytes(header + bytes([7, 9]))
    assert read_frames(tmp_path / "a.nrrd")[0][0].stored.tolist() == [[7, 9]]
