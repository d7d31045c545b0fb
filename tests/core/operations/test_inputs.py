import csv
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from pydicom import dcmread, uid
from pydicom.encaps import encapsulate

from overread import ApprovalRequired, InputError, Session
from support.shared import ROOT
from support.site import CARD
from support.worker_tasks import IndexWithFatalFile, ScoreWithFatalFile


def test_every_file_is_accounted_for_and_bad_ones_stop_nothing(session, site, tmp_path):
    good = site.folder / next(iter(site.images))
    shutil.copy(good, tmp_path / "good")
    shutil.copy(good, tmp_path / os.fsdecode(b"latin-\xe9"))
    (tmp_path / "cut").write_bytes(good.read_bytes()[:-500])
    (tmp_path / "empty.dcm").touch()
    (tmp_path / "notes.txt").write_text("Exported in March")
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    result = session.run("data add", folder=tmp_path, name="mixed")
    assert (result["added"], result["labelled"]) == (1, 0)
    assert {at["file"] for at in result["refused"]} == {"cut", "empty.dcm", "dangling", "latin-?"}
    assert {at["file"] for at in result["skipped"]} == {"notes.txt", "loop", "pipe"}


def test_a_file_that_kills_the_decoder_is_refused_by_name(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    monkeypatch.setattr("overread.operations.surveying.IndexFiles", IndexWithFatalFile)
    (folder := tmp_path / "in").mkdir()
    for name in ("a", "fatal", "z"):
        shutil.copy(site.folder / next(iter(site.images)), folder / name)
    with Session(tmp_path / "workspace") as session:
        result = session.run("data add", folder=folder, name="d")
    assert result["added"] == 2
    assert result["refused"] == [{"file": "fatal", "reason": "it crashed the image decoder twice"}]


def test_a_large_import_leaves_decoding_to_scoring_which_names_the_bad_files(
    site, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    monkeypatch.setattr("overread.operations.indexing.MOST_FILES_ALL_DECODED", 0)
    (folder := tmp_path / "in").mkdir()
    names = ["a", "b garbled", "c fatal", *"defghijkl"]
    originals = dict(zip(names, site.images, strict=False))
    for name, file in originals.items():
        dataset = dcmread(site.folder / file)
        dataset.compress(uid.JPEG2000Lossless)
        if "garbled" in name:
            dataset.PixelData = encapsulate([b"no codestream \xff\xd9"])
        dataset.save_as(folder / name)
    with Session(tmp_path / "workspace") as session:
        thorough = session.run("data add", folder=folder, name="all", decode_all=True)
        assert [at["file"] for at in thorough["refused"]] == ["b garbled"]
        quick = session.run("data add", folder=folder, name="quick")
        assert (quick["added"], quick["refused"]) == (12, [])
        assert "first be decoded when they are scored" in quick["warnings"][0]
        monkeypatch.setattr("overread.operations.surveying.IndexFiles", IndexWithFatalFile)
        monkeypatch.setattr("overread.operations.score_gathering.ScoreImages", ScoreWithFatalFile)
        session.run("model add", file=site.weights, name="disc")
        scored = session.run("score", model="disc", data="quick", out=tmp_path / "a.csv")
    assert [at["file"] for at in scored["unreadable"]] == ["b garbled", "c fatal"]
    expected = site.plain_scores()[originals["l"]]
    assert float(read_scores(tmp_path / "a.csv")["l"]) == pytest.approx(expected, abs=1e-4)


def read_scores(path):
    with path.open() as stream:
        return {row["file"]: row["nodule"] for row in csv.DictReader(stream)}


@pytest.mark.parametrize(("split", "rows"), [(None, 120), ("test", 40)])
def test_scores_agree_with_plain_torch(session, site, tmp_path, split, rows):
    session.run("score", model="disc", data="site", split=split, out=tmp_path / "scores.csv")
    scores, expected = read_scores(tmp_path / "scores.csv"), site.plain_scores()
    assert len(scores) == rows
    assert all(float(at) == pytest.approx(expected[file], abs=1e-4) for file, at in scores.items())


def test_a_file_changed_or_gone_since_import_gets_no_score(session, site, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, file in zip(("changed", "gone", "kept"), site.images, strict=False):
        shutil.copy(site.folder / file, folder / name)
    session.run("data add", folder=folder, name="moving")
    request = {"model": "disc", "data": "moving", "out": tmp_path / "scores.csv"}
    session.run("score", **request)
    shutil.copy(folder / "kept", folder / "changed")
    (folder / "gone").unlink()
    assert [at["file"] for at in session.run("score", **request)["unreadable"]] == [
        "changed",
        "gone",
    ]
    assert [bool(score) for score in read_scores(request["out"]).values()] == [False, False, True]
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="No image of 'moving' can be read"):
        session.run("score", **request)


def test_render_writes_the_image_as_displayed(session, site, tmp_path):
    monochrome1 = next(iter(site.images))
    session.run("data render", file=site.folder / monochrome1, out=tmp_path / "image.png")
    written = np.asarray(Image.open(tmp_path / "image.png")) / 255
    assert written == pytest.approx(site.images[monochrome1], abs=0.002)


def test_removing_needs_approval_and_spares_shared_weights(session, site, tmp_path):
    session.run("model add", file=site.weights, name="twin")
    with pytest.raises(ApprovalRequired, match="--yes"):
        session.run("model remove", name="twin")
    assert "twin" in [model["name"] for model in session.run("list")["models"]]
    session.run("model remove", name="twin", yes=True)
    assert "twin" not in [model["name"] for model in session.run("list")["models"]]
    assert session.run("score", model="disc", data="site", out=tmp_path / "s.csv")["scored"] == 120


def test_a_name_cannot_be_taken_by_another_card(session, site, tmp_path):
    (card := tmp_path / "card.toml").write_text(CARD.replace("nodule = 0.5", "nodule = 0.7"))
    with pytest.raises(InputError, match="already a different model"):
        session.run("model add", file=site.weights, name="disc", card=card)


def test_doctor_notices_a_damaged_model(site, tmp_path):
    with Session(tmp_path) as session:
        weights = session.run("model add", file=site.weights, name="disc")["weights"]
        diagnosis = session.run("doctor", quick=True)
        assert diagnosis["workspace"]["healthy"]
        assert "cpu" in diagnosis["devices"]
        assert all(diagnosis["decoders"].values())
        os.truncate(weights, 100)
        assert "model 'disc'" in session.run("doctor", quick=True)["workspace"]["problems"][0]
