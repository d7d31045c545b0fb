import csv
import shutil

import numpy as np
import pytest
from PIL import Image

from overread.domain.errors import InputError
from overread.jobs.shortcut_orders import ScoreEdits
from overread.operations.shortcuts.commands import CheckShortcuts, check_shortcuts
from overread.shortcuts.copies import near_pairs
from support.shared import shared


def check(session, **arguments):
    return session.execute(check_shortcuts, CheckShortcuts(**arguments))


@pytest.fixture(scope="module")
def faulty(session, tmp_path_factory):
    """The ill have a mark and are AP. Two images have copies, and a patient is in both splits."""
    folder, generator = tmp_path_factory.mktemp("faulty"), np.random.default_rng(0)
    rows = [["file", "diagnosis", "patient_id", "split", "view"]]
    for number in range(60):
        ill, coarse = number % 2, generator.integers(40, 160, (32, 32), np.uint8)
        pixels = np.array(Image.fromarray(coarse).resize((96, 96), Image.BICUBIC))
        if ill:
            pixels[3:12, 84:93] = 255
        Image.fromarray(pixels).save(folder / f"{number}.png")
        label, view = (("normal", "PA"), ("nodule", "AP"))[ill]
        rows.append([f"{number}.png", label, f"P{number}", "train", view])
    shutil.copy(folder / "0.png", folder / "same.png")
    resized = Image.open(folder / "2.png").resize((150, 150)).point(lambda at: 1.2 * at + 10)
    resized.save(folder / "again.jpg", quality=80)
    rows += [["same.png", "normal", "P4", "test", "PA"]]
    rows += [["again.jpg", "nodule", "P99", "test", "AP"]]
    with (folder / "labels.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)
    session.run("data add", folder=folder, name="faulty", labels=folder / "labels.csv")
    yield "faulty"
    session.run("data remove", name="faulty", yes=True)


def test_faults_of_the_data_are_found_and_named_without_a_model(session, faulty):
    checked = check(session, data=faulty)
    titles = {finding.subject: finding.title for finding in checked.findings}
    assert titles["view"] == "View: AP views more often have nodule"
    assert "with a mark or line at the top right corner" in titles["marks"]
    assert {(frozenset(at.files), at.exact, at.labels_conflict) for at in checked.duplicates} == {
        (frozenset({"0.png", "same.png"}), True, False),
        (frozenset({"2.png", "again.jpg"}), False, True),
    }
    assert checked.overlap.groups_across_splits == 2
    assert [(at.patient, at.splits) for at in checked.shared_patients] == [
        ("P4", ("test", "train"))
    ]
    assert "again.jpg" in "\n".join(checked.lines())
    for finding in checked.findings:
        assert not any(name in finding.model_dump_json() for name in (".png", ".jpg", "P4"))
    with pytest.raises(InputError, match="has no label column named 'tb'"):
        check(session, data=faulty, label_column="tb")


def test_probes_run_once_and_grafts_clear_an_honest_model(session, monkeypatch):
    first = check(session, data="site", model="disc")
    assert [probe.verdict for probe in first.probes[1:]] == ["clear", "clear"]
    assert all(probe.turned for probe in first.probes)
    monkeypatch.setattr(ScoreEdits, "task", "nowhere:nothing")
    assert check(session, data="site", model="disc").probes == first.probes


def test_copies_are_found_among_more_images_than_are_compared_at_once():
    generator = np.random.default_rng(0)
    prints = generator.standard_normal((3000, 256), dtype="f4")
    prints[-50:] = prints[:50] + 0.2 * prints[-50:]
    prints[100:130] = prints[100] + 0.2 * prints[130:160]  # Drawn from one template.
    prints /= np.linalg.norm(prints, axis=1, keepdims=True)
    assert near_pairs(prints) == {(at, 2950 + at) for at in range(50)}


def test_the_brightness_shortcut_of_real_tuberculosis_films(session):
    folder = shared("data/cxr-tb")
    session.run("data add", folder=folder, name="tb", labels=folder / "labels.csv")
    checked = check(session, data="tb")
    session.run("data remove", name="tb", yes=True)
    assert checked.findings[0].title == "Brightness: darker images more often have tuberculosis"
    # The figure in the pack's own description.
    assert "AUROC is 0.68" in checked.findings[0].evidence
