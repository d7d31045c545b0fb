import json
import os
import shutil
import time

import pytest

from overread import Session
from overread.cli.main import main
from overread.domain.errors import InputError
from overread.jobs.job import Job
from overread.operations.watching import arrivals
from overread.store import database
from support.oru import message, obr, obx, result, standing

PLAIN = "accession,study_date,flag\n"


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "inbox").mkdir()
    return path


@pytest.fixture
def own(tmp_path, folder):
    with Session(tmp_path / "workspace") as session:
        session.run("results watch", folder=folder, tool="T", quiet_seconds=0)
        yield session


def sync(session, **options):
    return session.run("results sync", **options)["tools"][0]["last_check"]


def troubles(check, of="problems"):
    return [(each["kind"], each["file"]) for each in check[of]]


def flags(session):
    return {accession: flag for (accession, _), flag in standing(session).items()}


def test_only_what_is_new_or_changed_is_read_and_no_file_is_touched(own, folder):
    (first := folder / "march.csv").write_text(PLAIN + "A1,2024-03-05,1\n")
    (folder / "report.pdf").write_bytes(b"%PDF-1.4")
    before = {at: (at.read_bytes(), at.stat().st_mtime_ns) for at in folder.iterdir()}
    check = sync(own)
    assert (check["added"], check["skipped"], check["problems"]) == (1, ["report.pdf"], [])
    assert (sync(own)["files"], len(own.run("results history", tool="T")["imports"])) == (0, 1)
    assert {at: (at.read_bytes(), at.stat().st_mtime_ns) for at in folder.iterdir()} == before
    first.write_text(PLAIN + "A1,2024-03-05,1\nA2,2024-03-06,0\n")
    (folder / "april").mkdir()
    (folder / "april" / "a.csv").write_text(PLAIN + "A1,2024-03-05,0\n")
    check = sync(own)
    assert (check["files"], check["added"], check["corrected"]) == (2, 1, 1)
    assert (sync(own, again=True)["files"], flags(own)) == (2, {"A1": 0, "A2": 0})


def test_guessed_columns_wait_for_confirmation_once(own, folder):
    (folder / "1.csv").write_text("Acc No,Exam Date,AI Result\nA1,2024-03-05,positive\n")
    for _ in range(2):
        check = sync(own)
        assert (troubles(check), flags(own)) == ([("unconfirmed", "1.csv")], {})
    assert "'AI Result' as flag" in check["problems"][0]["reason"]
    assert sync(own, confirm=True)["added"] == 1
    (folder / "2.csv").write_text("Acc No,Exam Date,AI Result\nA2,2024-03-06,negative\n")
    (folder / "3.csv").write_text("Acc No,AI Result\nA3,negative\n")
    assert troubles(sync(own)) == [("unconfirmed", "3.csv")]
    assert flags(own) == {"A1": 1, "A2": 0}


def test_a_new_finding_holds_back_all_the_new_messages(own, folder):
    (folder / "1.hl7").write_text(result("A1"))
    assert "'Pneumothorax' from Pneumothorax (L:PTX)" in sync(own)["problems"][0]["reason"]
    own.run("results import", file=folder / "1.hl7", tool="T")
    (folder / "2.hl7").write_text(result("A2", "NEG"))
    assert (sync(own)["added"], flags(own)) == (1, {"A1": 1, "A2": 0})
    (folder / "3.hl7").write_text(result("A3"))
    (folder / "4.hl7").write_text(message(obr("A4"), obx("ST", "NOD^Nodule", "POS")))
    assert (troubles(sync(own)), len(flags(own))) == ([("unconfirmed", "")], 2)
    assert sync(own, confirm=True)["added"] == 2


def test_what_cannot_be_used_is_reported_until_it_is_set_aside(own, folder):
    (folder / "batch.hl7").write_text(result("A1") + result("A2", _7="20240231"))
    (folder / "prose.hl7").write_text(message(obr("A3"), obx("TX", "IMP^Impression", "All clear.")))
    (folder / "dates.csv").write_text(PLAIN + "A4,01/02/2024,1\n")
    (folder / "cut.zip").write_bytes(b"PK\3\4")
    bad = {("unusable", name) for name in ("prose.hl7", "dates.csv", "cut.zip")}
    assert set(troubles(sync(own, confirm=True))) == bad | {("partly", "batch.hl7")}
    check = sync(own)
    assert (set(troubles(check)), troubles(check, "earlier")) == (bad, [("partly", "batch.hl7")])
    check = sync(own, set_aside=True)
    assert (check["problems"], check["earlier"], check["set_aside"]) == ([], [], 3)
    (folder / "dates.csv").write_text(PLAIN + "A4,2024-02-01,1\n")
    assert (sync(own)["set_aside"], flags(own)) == (2, {"A1": 1, "A4": 1})


def test_a_file_is_left_until_it_is_quiet(own, folder, monkeypatch):
    def later(seconds):
        monkeypatch.setattr(arrivals.time, "time", lambda: began + seconds)
        return sync(own)

    own.run("results watch", tool="T", quiet_seconds=30)
    began = time.time()
    for number, name in enumerate(("new.csv", "copied.csv", "ahead.csv", "upload.csv.part")):
        (folder / name).write_text(PLAIN + f"A{number},2024-03-05,1\n")
    os.utime(folder / "copied.csv", (began - 9999, began - 9999))
    os.utime(folder / "ahead.csv", (began + 9999, began + 9999))
    assert (len(later(5)["waiting"]), flags(own)) == (4, {})
    check = later(60)
    assert (check["added"], check["waiting"], check["problems"]) == (3, ["upload.csv.part"], [])
    assert troubles(later(3 * 24 * 3600)) == [("unusable", "upload.csv.part")]


@pytest.mark.parametrize(
    ("name", "start", "rest", "step"),
    [
        ("a.csv", PLAIN + "A1,2024-03-05,1\n", "A2,2024-03-05,0\n", "Reading the results"),
        ("a.hl7", result("A1"), result("A2", "NEG"), "Sorting the results"),
    ],
)
def test_a_file_that_grows_while_it_is_read_is_left_for_later(own, folder, name, start, rest, step):
    def grow(progress):
        if progress.message == step:
            (folder / name).write_text(start + rest)

    (folder / name).write_text(start)
    assert (sync(own, confirm=True, job=Job(grow))["waiting"], flags(own)) == ([name], {})
    assert sync(own, confirm=True)["added"] == 2


def test_a_lost_or_emptied_folder_is_a_problem_and_other_tools_go_on(own, folder, tmp_path, capsys):
    def scheduled():
        status = main(["results", "sync", "--json", "--workspace", str(own.workspace)], None)
        printed = capsys.readouterr()
        return status, [at["last_check"] for at in json.loads(printed.out)["tools"]], printed.err

    own.claim_window()
    (folder / "a.csv").write_text(PLAIN + "A1,2024-03-05,1\n")
    assert scheduled()[0] == 0
    other = shutil.move(folder, tmp_path / "other")
    own.run("results watch", folder=other, tool="U", quiet_seconds=0)
    status, (lost, sound), complaint = scheduled()
    assert (status, troubles(lost), sound["added"]) == (2, [("unreachable", "")], 1)
    assert "The watched folder of 'T' needs attention" in complaint
    folder.mkdir()
    assert [troubles(scheduled()[1][0]) for _ in range(2)] == [[("emptied", "")]] * 2
    sync(own, tool="T", set_aside=True)
    assert scheduled()[0] == 0


def test_a_busy_workspace_says_so_and_loses_nothing(own, folder, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.01)
    (folder / "a.csv").write_text(PLAIN + "A1,2024-03-05,1\n")
    with (
        database.Database(own.workspace / "workspace.sqlite").transaction(),
        pytest.raises(InputError, match="Another copy of Overread is writing"),
    ):
        sync(own)
    assert sync(own)["added"] == 1


def test_choosing_and_clearing_the_folder(own, folder, tmp_path):
    refusals = {"cannot be read": "absent", "own workspace": "workspace", "would be mixed": ""}
    for words, name in refusals.items():
        with pytest.raises(InputError, match=words):
            own.run("results watch", folder=tmp_path / name, tool="U")
    assert own.run("results watch", tool="T")["folder"] == str(folder)
    assert own.run("results watch", tool="T", stop=True)["folder"] is None
    with pytest.raises(InputError, match="No folder is watched"):
        sync(own)
