import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from overread import InputError, Session
from overread.store.database import Database
from overread.store.health import find_problems
from overread.store.migrations import migrate, shipped_migrations
from overread.store.score_cache import ScoreCache
from overread.store.workspace import Workspace
from support.stocked import audited_copy, stock_by_hand

PAGE = 4096


def problems(folder):
    with closing(Workspace(folder)) as workspace:
        return [problem.kind for problem in find_problems(workspace)]


def test_no_damage_to_the_cache_gives_a_wrong_score(tmp_path):
    path, chance, rebuilt = tmp_path / "scores.sqlite", random.Random(0), []
    cache = ScoreCache(path, on_damage=lambda: rebuilt.append(True))
    right = {f"image{at}": np.array([at / 7, at / 9]) for at in range(100)}
    entries = [("recipe", image, "cpu", scores) for image, scores in right.items()]
    cache.put(entries)
    whole = path.read_bytes()
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[chance.choice([at for at in range(len(whole)) if whole[at]])] ^= 0x10
        path.write_bytes(damaged)
        for image, (scores, device) in cache.get("recipe").items():
            assert (scores.tolist(), device) == (right[image].tolist(), "cpu")
        cache.put(entries[:1])
    assert len(rebuilt) > 100


def test_a_damaged_cache_is_rebuilt_and_the_user_is_told(tmp_path):
    with closing(Workspace(tmp_path)) as workspace:
        (tmp_path / "cache").mkdir()
        (tmp_path / "cache" / "scores.sqlite").write_bytes(b"not a database " * 99)
        workspace.score_cache.put([("recipe", "image", "cpu", np.array([0.25]))])
        assert workspace.score_cache.get("recipe")["image"][0] == 0.25
        assert "score cache was damaged" in workspace.notices[0]


def test_a_changed_digit_in_an_audit_is_never_shown_or_signed(session, tmp_path):
    audit = audited_copy(session, folder := tmp_path / "workspace")
    database = folder / "workspace.sqlite"
    database.write_bytes(database.read_bytes().replace(b'"resamples":2000', b'"resamples":3000'))
    with Session(folder) as opened:
        for command, more in (("show", {}), ("report", {"out": tmp_path / "r.pdf"})):
            with pytest.raises(InputError, match="is not as it was stored"):
                opened.run(command, run=audit["run"], **more)
    assert problems(folder) == ["database"]


def test_any_lost_page_gives_the_right_answer_or_says_to_restore(session, tmp_path):
    audit = audited_copy(session, folder := tmp_path / "workspace")
    database = folder / "workspace.sqlite"
    whole, refusals = database.read_bytes(), set()

    def read():
        with Session(folder, assistant="none") as opened:
            plan = opened.run("plan", context="ward", model="disc", data="site")
            return opened.run("list"), opened.run("show", run=audit["run"]), plan

    right = read()
    pages = range(0, len(whole), PAGE)
    for start in sorted({*pages[:16], *random.Random(0).sample(pages, 12)}):
        for rest in (b"\0" * PAGE + whole[start + PAGE :], b""):
            database.write_bytes(whole[:start] + rest)
            try:
                assert read() == right
            except InputError as error:
                refusals.add(str(error).rpartition("). ")[2])
                assert problems(folder) == ["database"]
    assert refusals == {"Restore a backup, with `overread restore` or in Settings."}


def test_each_kind_of_stored_file_is_checked(tmp_path):
    stock_by_hand(tmp_path, "a")
    assert problems(tmp_path) == []
    for blob in (tmp_path / "blobs").iterdir():
        blob.write_bytes(b"other")
    assert problems(tmp_path) == ["stored file"] * 3


def test_a_workspace_of_format_one_keeps_its_runs(tmp_path):
    migrate(Database(tmp_path / "workspace.sqlite"), None, shipped_migrations()[:1])
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as old, old:
        old.execute("INSERT INTO runs VALUES ('r', 'score', '', '', '{}', '{}')")
    with closing(Workspace(tmp_path)) as workspace:
        assert [run.id for run in workspace.runs.all()] == ["r"]
    assert problems(tmp_path) == []
    assert (tmp_path / "backups" / "workspace-format-1.sqlite").exists()
