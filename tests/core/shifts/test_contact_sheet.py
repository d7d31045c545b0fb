import numpy as np
import pytest
from PIL import Image

from overread.domain.errors import InputError
from overread.domain.palette import DARK
from overread.report.contact_sheet import TILE


def test_each_phantom_is_changed_by_the_shifts_of_its_modality(session, tmp_path):
    names = ["slice_thickness", "hu_offset", "ghosting", "speckle", "stain", "hair", "gamma"]
    drawn = session.run("catalogue-sheet", out=tmp_path / "a.jpg", shift=names)
    assert (drawn["shifts"], drawn["unchanged"]) == (names, [])
    with Image.open(tmp_path / "a.jpg") as sheet:
        assert sheet.format == "JPEG"
        assert sheet.height > len(names) * TILE


def test_a_sheet_of_ones_own_image_shows_and_marks_each_level(session, tmp_path):
    Image.new("L", (40, 30), 100).save(tmp_path / "own.png")
    request = {"image": tmp_path / "own.png", "shift": ["brightness", "hu_offset"]}
    drawn = session.run("catalogue-sheet", out=tmp_path / "a.png", **request)
    assert drawn["unchanged"] == ["hu_offset"]
    with Image.open(tmp_path / "a.png") as sheet:
        through_first_row = np.asarray(sheet)[200]
    greys, widths = np.unique(through_first_row[:, 0], return_counts=True)
    assert greys[widths == TILE].tolist() == [50, 75, 90, 100, 110, 125, 150]
    # Both sides of the two frames, round half and one and a half times the brightness.
    framed = (through_first_row == list(bytes.fromhex(DARK.alert[1:]))).all(axis=1)
    assert np.diff(framed.astype(int)).clip(0).sum() == 4


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"shift": ["gosting"]}, "Did you mean ghosting"),
        ({"slice": 2}, "--slice chooses a slice of --image"),
        ({"part": "modalities", "modality": "radiograph"}, "No shift of that part suits"),
        ({"image": "missing.png"}, "cannot be shown"),
    ],
)
def test_a_sheet_that_cannot_be_drawn_says_why(session, tmp_path, asked, message):
    with pytest.raises(InputError, match=message):
        session.run("catalogue-sheet", out=tmp_path / "a.png", **asked)
