import csv

import numpy as np
import pytest
import SimpleITK
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate, generate_frames

from overread.imaging.faults import NotAnImage, UnusableImage
from support.images import read_frames, read_image
from support.shared import SHARED, shared
from support.site import dicom, save

EXPECTED = SHARED / "data/dicom-forms/expected.csv"
FORMS = (
    list(csv.DictReader(EXPECTED.read_text("utf-8").splitlines())) if EXPECTED.exists() else [{}]
)
STORED = np.array([[0, 100], [150, 400]], dtype=np.uint16)


def shown(dataset, tmp_path):
    return read_image(save(dataset, tmp_path / "image"))[0].displayed().ravel()


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.get("file"))
def test_every_ordinary_dicom_form(form):
    folder = shared("data/dicom-forms")
    if form["expect"] != "same":
        with pytest.raises({"skip": NotAnImage, "refuse": UnusableImage}[form["expect"]]):
            read_image(folder / form["file"])
        return
    picture, facts = read_image(folder / form["file"])
    reference = np.asarray(Image.open(folder / "reference.png")) / 255
    assert np.abs(picture.displayed() - reference).mean() <= float(form["tolerance"])
    assert (facts.patient_name or "unknown") == form["patient_name"]
    assert str(facts.study_date or "unknown") == form["study_date"]
    assert (f"{facts.age_years:g}" if facts.age_years else "unknown") == form["age_years"]


def test_a_linear_window_follows_the_standard(tmp_path):
    # PS3.3 C.11.2.1.2: (x - (c - 0.5)) / (w - 1) + 0.5, here on 2x - 100.
    header = {
        "RescaleSlope": 2,
        "RescaleIntercept": -100,
        "WindowCenter": 150.5,
        "WindowWidth": 201,
    }
    assert shown(dicom(STORED, **header), tmp_path) == pytest.approx([0, 0.25, 0.75, 1])


@pytest.mark.parametrize("shape", [{}, {"PresentationLUTShape": "INVERSE"}])
def test_monochrome1_is_inverted_once_after_the_window(tmp_path, shape):
    dataset = dicom(STORED, "MONOCHROME1", WindowCenter=100.5, WindowWidth=201, **shape)
    assert shown(dataset, tmp_path) == pytest.approx([1, 0.5, 0.25, 0])


def test_a_long_table_of_8_bit_entries_does_not_wrap_round(tmp_path):
    table = Dataset()
    table.add_new("LUTDescriptor", "US", [512, 0, 8])
    table.add_new("LUTData", "US", [value // 2 for value in range(512)])
    dataset = dicom(STORED, VOILUTSequence=[table])
    assert shown(dataset, tmp_path) * 255 == pytest.approx([0, 50, 75, 200])


def test_a_cut_codestream_in_a_whole_file_is_refused(tmp_path):
    dataset = dicom(np.random.default_rng(0).integers(0, 4096, (64, 64), dtype=np.uint16))
    dataset.compress(uid.JPEG2000Lossless)
    frame = next(generate_frames(dataset.PixelData, number_of_frames=1))
    dataset.PixelData = encapsulate([frame[: len(frame) // 2]])
    with pytest.raises(UnusableImage, match="cut short"):
        shown(dataset, tmp_path)


@pytest.mark.parametrize("syntax", [None, uid.RLELossless, uid.JPEG2000Lossless])
@pytest.mark.parametrize("shape", [(3, 32, 40), (2, 32, 40, 3)])
def test_a_clip_keeps_its_frames_and_its_colours(tmp_path, syntax, shape):
    clip = np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)
    dataset = dicom(clip, "RGB" if clip.ndim == 4 else "MONOCHROME2", 8, Modality="US")
    if syntax:
        dataset.compress(syntax)
    frames, facts = read_frames(save(dataset, tmp_path / "clip"))
    assert (facts.slices, facts.colour) == (shape[0], clip.ndim == 4)
    assert np.stack([at.displayed().displayed() for at in frames]) * 255 == pytest.approx(clip)


@pytest.mark.parametrize("stated", [1, 2, 4])
def test_a_wrong_number_of_frames_is_refused(tmp_path, stated):
    dataset = dicom(np.stack([STORED] * 3), NumberOfFrames=stated)
    with pytest.raises(UnusableImage, match=r"frame|cut short"):
        shown(dataset, tmp_path)


def test_a_view_may_be_given_as_a_code(tmp_path):
    code = Dataset()
    code.CodeMeaning = "medio-lateral oblique"
    assert read_image(save(dicom(STORED, ViewCodeSequence=[code]), tmp_path / "a"))[1].view == "MLO"


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(
    ("values", "expected", "scaling"),
    [
        (np.uint8([[51, 102]]), [0.2, 0.4], "full_range"),
        (np.uint16([[13107, 26214]]), [0.2, 0.4], "full_range"),
        (np.uint16([[100, 4000]]), [0, 1], "data_range"),
        (np.uint8([[[51] * 3, [102] * 3]]), [0.2, 0.4], "full_range"),
        (np.uint8([[[255, 0, 51]]]), [1, 0, 0.2], "full_range"),
    ],
)
def test_photographs(tmp_path, suffix, values, expected, scaling):
    Image.fromarray(values).save(path := tmp_path / f"image.{suffix}")
    picture, facts = read_image(path)
    assert picture.displayed().ravel() == pytest.approx(expected)
    assert facts.scaling == scaling


def test_a_phone_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    left_is_bright = np.repeat(np.uint8([[255] * 8 + [0] * 8]), 8, axis=0)
    Image.fromarray(left_is_bright).save(tmp_path / "phone.jpg", exif=exif)
    pixels = read_image(tmp_path / "phone.jpg")[0].displayed()
    assert pixels.shape == (16, 8)
    assert pixels[:8].mean() > 0.95 > 0.05 > pixels[8:].mean()


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_a_truncated_photograph_is_refused(tmp_path, suffix):
    path = tmp_path / f"image.{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(UnusableImage, match="damaged"):
        read_image(path)


def test_a_segmentation_is_not_a_study(tmp_path):
    with pytest.raises(NotAnImage, match="Segmentation"):
        shown(dicom(STORED, SOPClassUID=uid.SegmentationStorage), tmp_path)


def test_deep_colour_that_would_come_out_black_is_refused(tmp_path):
    pixels = SimpleITK.GetImageFromArray(np.full((4, 4, 3), 4000, np.uint16), isVector=True)
    SimpleITK.WriteImage(pixels, tmp_path / "deep.png")
    with pytest.raises(UnusableImage, match="16-bit colour"):
        read_image(tmp_path / "deep.png")


def test_a_signed_8_bit_tiff_does_not_wrap_round(tmp_path):
    Image.new("L", (4, 4), 200).save(tmp_path / "a.tif", tiffinfo={339: 2})
    with pytest.raises(UnusableImage, match="signed"):
        read_image(tmp_path / "a.tif")


def test_an_empty_file_that_is_named_by_its_uid_is_refused(tmp_path):
    (tmp_path / "1.2.840.55").touch()
    with pytest.raises(UnusableImage, match="empty"):
        read_image(tmp_path / "1.2.840.55")
