"""Archives, discs, volumes and arrays, from import to score."""

import csv
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pydicom
import pytest
import SimpleITK
import torch
from PIL import Image

from overread import InputError
from support.images import ct_slice, save_all
from support.pdf import pdf_text
from support.site import CARD, dicom, disc_image, save

WINDOW = {"WindowCenter": 2048 - 1024, "WindowWidth": 4096}
BASELINE = {"shift": ["none"], "metric": ["sensitivity"]}


def scores(session, tmp_path, data, model="disc", **options):
    session.run("score", model=model, data=data, out=tmp_path / "scores.csv", **options)
    with (tmp_path / "scores.csv").open() as stream:
        return {row["file"]: float(row["nodule"] or "nan") for row in csv.DictReader(stream)}


def discs(findings, seed=0):
    generator = np.random.default_rng(seed)
    return np.rint([disc_image(generator, each) * 4095 for each in findings]).astype(np.uint16)


def plain(site, stored):
    images = (torch.tensor(stored / 4095, dtype=torch.float32) - 0.4) / 0.1
    with torch.no_grad():
        return site.network(images[:, None].expand(-1, 3, -1, -1)).softmax(1)[:, 1].numpy()


def write_series(stored, folder, number=1, **header):
    names = {"StudyInstanceUID": f"2.25.{number}", "SeriesInstanceUID": f"2.25.{number}.1"}
    header = names | {"PatientID": f"P{number}"} | WINDOW | header
    slices = [ct_slice(each.astype(int) - 1024, at, **header) for at, each in enumerate(stored)]
    return save_all(slices, folder)


def add_model(session, site, tmp_path, name, input_lines="", more=""):
    (card := tmp_path / "card.toml").write_text(
        CARD.replace("[input]", f"[input]\n{input_lines}") + more
    )
    session.run("model add", file=site.weights, name=name, card=card)
    return name


@pytest.mark.parametrize("given", ["export.zip", "."])
def test_a_zipped_export_scores_as_its_folder_does(session, site, tmp_path, given):
    (folder := tmp_path / "in").mkdir()
    shutil.make_archive(folder / "export", "zip", site.folder)
    name, prefix = f"zip {given}", "export.zip/" * (given == ".")
    added = session.run("data add", folder=folder / given, name=name, labels=site.table)
    assert (added["added"], added["labelled"]) == (120, 120)
    expected = {prefix + file: score for file, score in site.plain_scores().items()}
    assert scores(session, tmp_path, name) == pytest.approx(expected, abs=1e-4)
    assert list(folder.iterdir()) == [folder / "export.zip"]


def test_a_cut_archive_is_refused(session, site, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "export", "zip", site.folder))
    os.truncate(archive, 5000)
    with pytest.raises(InputError, match="cannot be added: it is damaged"):
        session.run("data add", folder=archive, name="cut")


def test_a_disc_names_the_files_that_it_has_lost(session, tmp_path):
    shipped = Path(pydicom.__file__).parent / "data/test_files/dicomdirtests"
    disc = shutil.copytree(shipped / "77654033", tmp_path / "disc/77654033").parent
    shutil.copy(shipped / "DICOMDIR", disc)
    (disc / "77654033/CR1").rename(disc / "77654033/cr1")
    added = session.run("data add", folder=disc / "DICOMDIR", name="disc")
    missing = [path for name in ("98892001", "98892003") for path in (shipped / name).glob("*/*")]
    assert {at["file"] for at in added["refused"]} == {
        path.relative_to(shipped).as_posix() for path in missing
    }
    assert (added["added"], added["volumes"], added["files"], added["studies"]) == (4, 1, 7, 2)


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ("", np.max),
        ('volume = "mean"', np.mean),
        ('slices = "middle"', lambda each: each[5]),
        ('slices = 2\nvolume = "mean"', lambda each: each[[3, 8]].mean()),
    ],
)
def test_a_volume_is_scored_by_the_cards_rule(session, site, tmp_path, pooling, expected):
    stored = discs([0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0])
    write_series(stored, tmp_path / "in/series")
    name = tmp_path.name
    add_model(session, site, tmp_path, name, more=f"[pooling]\n{pooling}")
    session.run("data add", folder=tmp_path / "in", name=name)
    for _ in ("computed", "from the cache"):
        assert scores(session, tmp_path, name, name) == pytest.approx(
            {"series/IM0": expected(plain(site, stored))}, abs=1e-4
        )


def test_a_hounsfield_card_scores_dicom_and_nifti_alike_and_nothing_else(session, site, tmp_path):
    hounsfield = discs([0, 1, 0]).astype(np.int16) - 2048
    folder = tmp_path / "in"
    save_all([ct_slice(each, at) for at, each in enumerate(hounsfield)], folder / "series")
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(hounsfield), folder / "volume.nii.gz")
    save(dicom(discs([1])[0]), folder / "radiograph")
    add_model(session, site, tmp_path, "hu", 'intensity = "hu"\nwindow = [-0.5, 4095]')
    session.run("data add", folder=folder, name="hu")
    expected = plain(site, hounsfield + 2048).max()
    assert scores(session, tmp_path, "hu", "hu") == pytest.approx(
        {"radiograph": np.nan, "series/IM0": expected, "volume.nii.gz": expected},
        abs=1e-4,
        nan_ok=True,
    )


def test_a_volume_with_a_changed_slice_gets_no_score(session, tmp_path):
    paths = write_series(discs([0, 1, 0]), tmp_path / "in/a")
    write_series(discs([0, 0, 0]), tmp_path / "in/b", 2)
    session.run("data add", folder=tmp_path / "in", name="changing")
    assert not np.isnan(list(scores(session, tmp_path, "changing").values())).any()
    shutil.copy(paths[0], paths[1])
    assert np.isnan(list(scores(session, tmp_path, "changing").values())).tolist() == [True, False]


def test_an_audit_of_volumes_states_its_rule_and_shows_the_deciding_slice(session, tmp_path):
    for number in range(24):
        findings = [0, 0, number % 2, 0]
        write_series(discs(findings, number), tmp_path / f"in/exam{number:03}", number)
    rows = "".join(f"exam{number:03},{number % 2}\n" for number in range(24))
    (tmp_path / "labels.csv").write_text(f"path,nodule\n{rows}")
    added = session.run(
        "data add", folder=tmp_path / "in", name="ct", labels=tmp_path / "labels.csv"
    )
    assert (added["added"], added["labelled"], added["files"]) == (24, 24, 96)
    request = {"shift": ["gaussian_blur=6"], "metric": ["sensitivity"], "yes": True}
    audit = session.run("audit", model="disc", data="ct", report=tmp_path / "a.pdf", **request)
    clean = next(at for at in audit["results"] if at["metric"] == "sensitivity" and at["label"])
    assert (clean["shift"], clean["value"], clean["n"]) == ("none", 1, 12)
    (blurred,) = (finding for finding in audit["findings"] if finding["kind"] == "shift")
    assert {example["slice"] for example in blurred["examples"]} == {2}
    printed = " ".join(pdf_text(tmp_path / "a.pdf"))
    assert "A volume takes the most suspicious score of all its slices" in printed
    assert "slice 3" in printed


def test_labels_that_differ_within_a_volume_ask_for_separate_slices(session, tmp_path):
    paths = write_series(discs([0, 1, 0]), tmp_path / "in")
    rows = "".join(f"{path.name},{at % 2}\n" for at, path in enumerate(paths))
    (table := tmp_path / "labels.csv").write_text(f"file,nodule\n{rows}")
    request = {"folder": tmp_path / "in", "name": "by slice"}
    with pytest.raises(InputError, match="--separate-slices"):
        session.run("data add", **request, labels=table)
    for at, path in enumerate(paths):
        os.renames(path, tmp_path / "in" / ("normal", "nodule")[at % 2] / path.name)
    with pytest.raises(InputError, match="--separate-slices"):
        session.run("data add", **request)
    added = session.run("data add", **request, labels=table, separate_slices=True)
    assert (added["added"], added["labelled"], added["studies"]) == (3, 3, 1)


def test_an_npz_file_is_audited_by_its_own_labels_and_splits(session, site, tmp_path):
    truth = np.array([0, 1, 1, 0, 1, 0, 0, 0, 0, 0, 0, 1])
    images = np.rint(discs(truth) / 4095 * 255).astype(np.uint8)
    arrays = {"test_images": images, "test_labels": truth[:, None]}
    np.savez(tmp_path / "a.npz", **arrays, val_images=images[:2], val_labels=[[1], [0]])
    assert session.run("data add", folder=tmp_path / "a.npz", name="npz")["splits"] == {
        "test": 12,
        "val": 2,
    }
    scored = scores(session, tmp_path, "npz", split="test")
    assert list(scored) == [f"a.npz/test_images/{at}" for at in range(12)]
    assert list(scored.values()) == pytest.approx(plain(site, images / 255 * 4095), abs=1e-4)
    results = session.run("audit", model="disc", data="npz", split="test", **BASELINE)["results"]
    assert [(at["value"], at["n"]) for at in results if at["metric"] == "sensitivity"] == [(1, 4)]
    session.run("data render", file=tmp_path / "a.npz/test_images/11", out=tmp_path / "a.png")
    assert np.array_equal(Image.open(tmp_path / "a.png"), images[11])


@pytest.mark.parametrize(("asked", "index"), [(None, 2), (1, 0)])
def test_render_takes_a_slice_of_a_series(session, tmp_path, asked, index):
    write_series(stored := discs([0, 1, 1, 0, 1]), tmp_path / "in")
    request = {"file": tmp_path / "in", "out": tmp_path / "a.png"}
    assert session.run("data render", **request, slice=asked)["slices"] == 5
    assert np.asarray(Image.open(request["out"])) / 255 == pytest.approx(
        stored[index] / 4095, abs=0.002
    )
    with pytest.raises(InputError, match="no slice 6"):
        session.run("data render", **request, slice=6)


def test_names_that_look_like_formulas_stay_text(session, site, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(site.folder / next(iter(site.images)), "=1+1")
    (card := tmp_path / "card.toml").write_text(CARD.replace('"normal"', '"@normal"'))
    session.run("model add", file=site.weights, name="formula", card=card)
    session.run("data add", folder=tmp_path / "a.zip", name="formula")
    assert list(scores(session, tmp_path, "formula", "formula")) == ["./=1+1"]
    assert (tmp_path / "scores.csv").read_text().startswith("file,'@normal,nodule")


def test_previews_and_icons_on_a_disc_are_not_studies(session, tmp_path):
    shipped = Path(pydicom.__file__).parent / "data/test_files/dicomdirtests"
    disc = shutil.copytree(shipped / "77654033", tmp_path / "disc/77654033").parent
    shutil.copy(shipped / "DICOMDIR", disc)
    for path in (disc / "preview.jpg", tmp_path / "disc-film.png"):
        Image.new("L", (32, 32)).save(path)
    added = session.run("data add", folder=tmp_path, name="previews")
    assert [at["file"] for at in added["skipped"]] == ["disc/DICOMDIR", "disc/preview.jpg"]


@pytest.mark.parametrize(("fault", "whole"), [("end", False), ("resent", False), ("copy", True)])
def test_a_series_with_a_refused_file_is_not_audited(session, tmp_path, fault, whole):
    paths = write_series(discs([0, 0, 0, 1]), tmp_path)
    last = pydicom.dcmread(paths[-1])
    if fault == "resent":
        last.SOPInstanceUID = "2.25.99"
        write_series(discs([0, 0]), tmp_path / "other", SeriesInstanceUID="2.25.1.2")
    written = save(last, paths[-1] if fault == "end" else tmp_path / "again")
    if fault != "resent":
        os.truncate(written, written.stat().st_size - 100)
    name = f"series {fault}"
    warnings = " ".join(session.run("data add", folder=tmp_path, name=name)["warnings"])
    assert ("a gap" in warnings, "left out of audits: 1" in warnings) == (fault == "end", not whole)
    if not whole:
        with pytest.raises(InputError, match=r"No study .* can be read whole"):
            session.run("audit", model="disc", data=name, **BASELINE)


def test_names_in_a_windows_archive_keep_their_letters(session, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.write(save(dicom(discs([1])[0]), tmp_path / "film"), "SXren MXller")
    path.write_bytes(path.read_bytes().replace(b"SXren MXller", b"S\x9bren M\x81ller"))
    session.run("data add", folder=path, name="windows")
    assert list(scores(session, tmp_path, "windows")) == ["Søren Müller"]


def test_several_findings_are_not_read_as_one_class(session, tmp_path):
    np.savez(tmp_path / "a.npz", images=np.zeros((2, 32, 32), np.uint8), labels=[[0, 1], [1, 1]])
    session.run("data add", folder=tmp_path / "a.npz", name="two findings")
    with pytest.raises(InputError, match="several classes for one image"):
        session.run("audit", model="disc", data="two findings", **BASELINE)
