"""What each release stored opens whole in this one. A backup, unpacked, is its workspace."""

import csv
import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from overread.store.health import find_problems
from support.dated_site import beside
from support.pdf import pdf_text

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/workspace.zip"))
# These tell of the computer, and not of the workspace.
NOT_STORED = {"assistant"}
SIGNED = ("accept", "audit", "compare-data", "compare-models", "explain", "repair", "train")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def opened(release, session, tmp_path):
    with ZipFile(release / "workspace.zip") as backup:
        backup.extractall(tmp_path / "workspace")
    with beside(session, tmp_path / "workspace") as own:
        yield own


def lost(then, now, place):
    """Where an answer no longer says what it said. It may say more."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then.keys() - NOT_STORED:
            yield from lost(then[key], now.get(key, "missing"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from lost(*pair, f"{place}[{number}]")
    elif now != (pytest.approx(then) if isinstance(then, float) else then):
        yield f"{place}: {then!r} became {now!r}"


def forgotten(release, session):
    text = gzip.decompress((release / "answers.json.gz").read_bytes()).decode()
    answers = json.loads(text.replace("WORKSPACE", session.workspace.as_posix()))
    assert len(answers) > 15
    return [
        at for name, asked, then in answers for at in lost(then, session.run(name, **asked), name)
    ]


def rows(session, query):
    with closing(sqlite3.connect(session.workspace / "workspace.sqlite")) as database:
        return database.execute(query).fetchall()


def test_there_is_a_release():
    assert RELEASES[0].name == "0.1.0"


def test_it_answers_as_it_did(release, opened):
    assert forgotten(release, opened) == []
    problems = {problem.kind for problem in find_problems(opened._engine.workspace)}
    # Images are never part of a workspace.
    assert problems <= {"source folder"}


def test_its_backup_is_restored(release, session, tmp_path):
    with beside(session, tmp_path / "new") as own:
        own.run("restore", file=release / "workspace.zip")
        assert forgotten(release, own) == []
        assert own.run("history")["intact"]


def test_its_reports_verify_and_its_runs_make_new_ones(opened, tmp_path):
    reports = opened.run("list")["reports"]
    found = [opened.run("verify", file=opened.workspace / "blobs" / at["sha256"]) for at in reports]
    assert [at["intact"] for at in found] == [True] * 5
    assert [[at["trusted"] for at in each["signers"]] for each in found[:2]] == [
        [True, False],
        [True],
    ]
    runs = dict(rows(opened, "SELECT operation, id FROM runs"))
    for kind in SIGNED:
        opened.run("report", run=runs[kind], out=tmp_path / f"{kind}.pdf")
        assert runs[kind] in pdf_text(tmp_path / f"{kind}.pdf")[0]
    told = set()
    for tool in ("Vendor tool", "disc"):
        evidence = opened.run("committee", tool=tool, out=tmp_path / "committee.pdf")["evidence"]
        told |= {at["source"] for at in evidence if at["at"]}
    assert len(told) == 8


def test_its_model_scores_as_it_did(release, opened, site, tmp_path):
    def scores(path):
        return {
            file: float(score) for file, *_, score in csv.reader(path.read_text().splitlines()[1:])
        }

    assert len(opened._engine.workspace.datasets.cases("site")) == len(site.images)
    opened.run("data add", folder=site.folder, name="again")
    opened.run("score", model="disc", data="again", out=tmp_path / "scores.csv")
    assert scores(tmp_path / "scores.csv") == pytest.approx(
        scores(release / "scores.csv"), abs=1e-4
    )
