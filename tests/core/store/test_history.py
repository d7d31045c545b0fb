import hashlib
import json
import sqlite3
from contextlib import closing

import pytest

from overread import InputError, Session
from overread.store.health import find_problems
from overread.store.workspace import Workspace
from support.stocked import stock_by_hand


@pytest.fixture
def folder(tmp_path):
    with Session(tmp_path / "workspace") as session:
        session.run("tool add", name="=T")
        session.run("tool set", name="=T", owner="Imaging lead")
        session.run("settings", device="cpu")
        session.run("settings", theme="light")
    return stock_by_hand(tmp_path / "workspace", "a")


def history(folder, **arguments):
    with Session(folder) as session:
        return session.run("history", **arguments)


def alter(folder, *statements):
    with closing(sqlite3.connect(folder / "workspace.sqlite", isolation_level=None)) as database:
        for (name,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            database.execute(f"DROP TRIGGER {name}")
        for statement in statements:
            assert database.execute(statement).rowcount


def test_it_says_who_did_what_in_a_chain_that_others_can_check(folder, tmp_path):
    shown = history(folder, csv=tmp_path / "history.csv")
    actions = [at["action"] for at in shown["entries"]]
    assert (shown["intact"], actions) == (
        True,
        ["signed", "audit", "settings", "tool set", "tool add"],
    )
    assert shown["entries"][-1]["subjects"] == ["=T"]
    assert ",'=T," in (tmp_path / "history.csv").read_text("utf-8-sig")
    previous = ""
    with closing(sqlite3.connect(folder / "workspace.sqlite")) as database:
        for (entry,) in database.execute("SELECT entry FROM history ORDER BY number"):
            assert json.loads(entry)["previous"] == previous
            previous = hashlib.sha256(entry.encode()).hexdigest()
        for statement in ("DELETE FROM history", "UPDATE history SET entry = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="never"):
                database.execute(statement)
    assert shown["chain"]["seal"] == f"5:{previous}"


def test_the_account_is_not_taken_from_the_environment(tmp_path, monkeypatch):
    for name in ("USER", "LOGNAME"):
        monkeypatch.setenv(name, "someone-else")
    accounts = {at["account"] for at in history(stock_by_hand(tmp_path, "a"))["entries"]}
    assert len(accounts - {"someone-else", ""}) == 1


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        (
            "UPDATE history SET entry = replace(entry, 'tool set', 'tool show')",
            "entry 2 was changed",
        ),
        ("DELETE FROM history WHERE number = 3", "before entry 4 was removed"),
        ("DELETE FROM history WHERE number = 1", "before entry 2 was removed"),
        ("DELETE FROM history", "has no entry"),
        ("UPDATE runs SET request = '{}' WHERE operation = 'tool set'", "was changed"),
        ("DELETE FROM runs WHERE operation = 'tool set'", "was removed"),
        ("DELETE FROM reports", "the report of entry 5 was removed"),
    ],
)
def test_the_doctor_finds_an_altered_history(statement, fault, folder):
    alter(folder, statement)
    with closing(Workspace(folder)) as workspace:
        (problem,) = find_problems(workspace)
    assert problem.kind == "history"
    assert fault in problem.text


def test_only_a_seal_kept_elsewhere_shows_that_the_end_was_cut_off(folder):
    seal = history(folder)["chain"]["seal"]
    assert history(folder, seal=seal)["seal_found"]
    alter(folder, "DELETE FROM reports", "DELETE FROM history WHERE number = 5")
    assert history(folder)["intact"]
    assert not history(folder, seal=seal)["intact"]
    with pytest.raises(InputError, match="A seal is"):
        history(folder, seal=seal[:20])
