"""Studies of several images, and the rules for which images count."""

import csv

import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from overread import InputError
from support.site import dicom, disc_image, save

SCREENSHOT = {"SOPClassUID": uid.SecondaryCaptureImageStorage}
# File: study, whether the disc is on it, header.
IMAGES = {
    "a-pa": (1, 1, {"ViewPosition": "PA", "PatientAge": "017Y"}),
    "a-side": (1, 0, {"ViewPosition": "LL", "PatientAge": "017Y"}),
    "b-pa": (2, 0, {"ViewPosition": "PA", "PatientAge": "018Y"}),
    "b-screenshot": (2, 1, SCREENSHOT | {"PatientAge": "018Y"}),
    "c-scanned": (3, 0, SCREENSHOT | {"Modality": "OT"}),
}
BASELINE = {"model": "disc", "shift": ["none"], "metric": ["sensitivity"]}


@pytest.fixture
def data(session, tmp_path):
    generator = np.random.default_rng(0)
    for file, (study, disc, header) in IMAGES.items():
        stored = np.rint(disc_image(generator, disc) * 4095).astype(np.uint16)
        common = {"Modality": "DX", "WindowCenter": 2048, "WindowWidth": 4096}
        named = {"StudyInstanceUID": f"2.25.{study}", "AccessionNumber": f"A{study}"}
        save(dicom(stored, **common | named | header), tmp_path / "in" / file)
    (tmp_path / "labels.csv").write_text("accession,nodule\nA1,1\nA2,0\nA3,0")
    name = tmp_path.parent.name + tmp_path.name
    session.run("data add", folder=tmp_path / "in", name=name, labels=tmp_path / "labels.csv")
    return name


def figures(audit):
    return {at["metric"]: (at["value"], at["n"]) for at in audit["results"]}


def test_a_study_counts_once_and_a_screenshot_cannot_flag_it(session, data):
    audit = session.run("audit", data=data, **BASELINE)
    assert (figures(audit)["sensitivity"], figures(audit)["specificity"]) == ((1, 1), (1, 2))
    assert (audit["data"]["images"], audit["data"]["cases"], audit["data"]["excluded"]) == (4, 3, 1)
    assert any("Different views are pooled in 1 study" in note for note in audit["notes"])
    by_image = session.run("audit", data=data, per_image=True, **BASELINE)
    assert figures(by_image)["sensitivity"] == (0.5, 2)
    session.run("data rules", name=data, secondary_captures="include")
    assert figures(session.run("audit", data=data, **BASELINE))["specificity"] == (0.5, 2)


def test_a_study_that_has_lost_an_image_is_not_judged_on_the_rest(session, data, tmp_path):
    (tmp_path / "in/a-pa").unlink()
    audit = session.run("audit", data=data, **BASELINE)
    assert figures(audit)["sensitivity"] == (None, 0)
    assert [at["file"] for at in audit["data"]["unreadable"]] == ["a-pa", "a-side"]


def test_scores_by_study(session, data, tmp_path):
    session.run("score", model="disc", data=data, per_study=True, out=tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    flagged = {row["file"]: float(row["nodule"]) > 0.5 for row in rows}
    assert flagged == {"a-pa": True, "b-pa": False, "c-scanned": False}


@pytest.mark.parametrize(
    ("rules", "included"),
    [
        ({}, {"a-pa", "a-side", "b-pa", "c-scanned"}),
        ({"secondary_captures": "exclude"}, {"a-pa", "a-side", "b-pa"}),
        ({"modality": ["cr, dx"]}, {"a-pa", "a-side", "b-pa"}),
        ({"view": ["PA"]}, {"a-pa", "b-pa"}),
        ({"view": ["PA"], "unstated": "include"}, {"a-pa", "b-pa", "c-scanned"}),
        ({"below_age": 18}, {"a-pa", "a-side"}),
        ({"min_age": 18}, {"b-pa"}),
    ],
)
def test_rules_are_kept_until_they_are_reset(session, data, rules, included):
    session.run("data rules", name=data, **rules)
    shown = session.run("data rules", name=data)
    assert IMAGES.keys() - {at["file"] for at in shown["excluded"]} == included
    assert session.run("data rules", name=data, reset=True)["included"] == 4


def test_rules_that_admit_nothing_change_nothing(session, data):
    with pytest.raises(InputError, match="every image"):
        session.run("data rules", name=data, modality=["CT"])
    with pytest.raises(InputError, match="no age is at least 18 and under 5"):
        session.run("data rules", name=data, min_age=18, below_age=5)
    assert session.run("data rules", name=data)["included"] == 4


def test_a_tables_study_column_groups_photographs(session, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number, disc in enumerate((1, 0, 0)):
        pixels = disc_image(np.random.default_rng(number), disc) * 255
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.png")
    (table := tmp_path / "labels.csv").write_text(
        "file,study_id,nodule\n0.png,7,1\n1.png,7,0\n2.png,8,0"
    )
    assert session.run("data add", folder=folder, name="grouped", labels=table)["studies"] == 2
    audit = session.run("audit", data="grouped", **BASELINE)
    assert (figures(audit)["sensitivity"], figures(audit)["specificity"]) == ((1, 1), (1, 1))
    assert any("different labels" in note for note in audit["notes"])


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-100])


def test_a_study_with_a_refused_image_is_not_judged_on_the_rest(session, data, tmp_path):
    (tmp_path / "in/c-copy").write_bytes((tmp_path / "in/c-scanned").read_bytes())
    for file in ("a-pa", "b-pa", "c-copy"):
        cut_short(tmp_path / "in" / file)
    session.run("data add", folder=tmp_path / "in", name="cut film", labels=tmp_path / "labels.csv")
    audit = session.run("audit", data="cut film", **BASELINE)
    # Neither the lateral film misses the nodule, nor the screenshot raises a false flag.
    assert (figures(audit)["sensitivity"], figures(audit)["specificity"]) == ((None, 0), (1, 1))
    assert [at["file"] for at in audit["data"]["unreadable"]] == ["a-side"]
    assert audit["data"]["excluded"] == 1


def test_a_copy_that_counts_twice_is_noted(session, tmp_path):
    for file, grey in {"normal/a": 90, "normal/b": 99, "nodule/c": 99}.items():
        (path := tmp_path / f"{file}.png").parent.mkdir(exist_ok=True)
        Image.new("L", (32, 32), grey).save(path)
    added = session.run("data add", folder=tmp_path, name="copied")
    assert "other labels: 1, the first being normal/b.png." in added["warnings"][-1]
    notes = session.run("audit", data="copied", **BASELINE)["notes"]
    assert any("counted again: 1 of 3 images" in note for note in notes)
