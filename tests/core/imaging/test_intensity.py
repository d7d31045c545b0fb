import numpy as np
import pytest
from PIL import Image

from overread.imaging.faults import UnusableImage
from overread_models.card import InputSpec
from support.images import ct_slice, read_frames
from support.site import dicom, save

STORED = np.array([[819, 1638], [2457, 4095]], dtype=np.uint16)
HOUNSFIELD = np.array([[-1000, 0], [20, 240]])


def given(path, **settings):
    frame = read_frames(path)[0][0]
    return frame.for_model(InputSpec(size=8, **settings), None).displayed()


@pytest.mark.parametrize("photometric", ["MONOCHROME1", "MONOCHROME2"])
@pytest.mark.parametrize(
    ("intensity", "expected"),
    [("display", [0, 0, 1, 1]), ("stored", [0.2, 0.4, 0.6, 1]), ("min_max", [0, 0.25, 0.5, 1])],
)
def test_each_setting_keeps_bone_white(tmp_path, photometric, intensity, expected):
    pixels = 4095 - STORED if photometric == "MONOCHROME1" else STORED
    path = save(dicom(pixels, photometric, WindowCenter=2048, WindowWidth=100), tmp_path / "a")
    assert given(path, intensity=intensity).ravel() == pytest.approx(expected, abs=1e-6)


def test_a_hounsfield_window_ignores_the_headers_own(tmp_path):
    path = save(ct_slice(HOUNSFIELD, 0, WindowCenter=-600, WindowWidth=1500), tmp_path / "a")
    assert given(path, intensity="hu", window=[40, 400]).ravel() == pytest.approx([0, 0.4, 0.45, 1])
    three = given(path, intensity="hu", window=[[40, 80], [40, 400], [0, 2000]])
    assert three[1, 0] == pytest.approx([0.25, 0.45, 0.51])


@pytest.mark.parametrize("header", [{"Modality": "MR"}, {"RescaleType": "MGML"}])
def test_other_units_are_never_taken_for_hounsfield(tmp_path, header):
    with pytest.raises(UnusableImage, match="Hounsfield"):
        given(
            save(ct_slice(HOUNSFIELD, 0, **header), tmp_path / "a"), intensity="hu", window=[0, 9]
        )


def test_padding_is_no_part_of_the_range(tmp_path):
    dataset = dicom(STORED)
    dataset.add_new("PixelPaddingValue", "US", 4095)
    assert given(save(dataset, tmp_path / "a"), intensity="min_max").ravel() == pytest.approx(
        [0, 0.5, 1, 0]
    )


def test_the_stored_range_of_a_dark_png_is_that_of_its_bits(tmp_path):
    Image.fromarray(STORED).save(tmp_path / "a.png")
    assert given(tmp_path / "a.png", intensity="stored") == pytest.approx(STORED / 65535)
