import sqlite3
from contextlib import closing
from datetime import date

import numpy as np
import pytest

from overread import InputError, Session
from overread.domain.columns import Coded
from overread.domain.errors import ApprovalRequired, Damaged
from overread.domain.inventory import Holdings, Profile
from overread.domain.results import Results
from overread.store.migrations import shipped_migrations
from overread.store.workspace import Workspace
from support.builders import card
from support.deployed import stock_tool
from support.stocked import held

DAY = date(2025, 3, 3).toordinal()
RESULTS = Results.build(
    accession=["007", "7", "胸", "007"],
    finding=["Nodule", "Nodule", "Mass", "Nodule"],
    version=["2", "1", "1", "gone"],
    day=[DAY + 9, DAY, DAY + 2, DAY - 50],
    flag=[1, 0, -1, 0],
    score=[0.1 + 0.2, np.nan, 1e-300, 0],
    issued=[2**33, 0, 0, 0],
    replaced_by=[0, 0, 0, 2],
)


@pytest.fixture
def workspace(tmp_path):
    stock_tool(tmp_path / "workspace", "tool", RESULTS, owner="Chest lead")
    with closing(Workspace(tmp_path / "workspace")) as opened:
        yield opened


def assert_whole(workspace):
    with workspace.tool_files.reading("tool") as file:
        stored = file.results().columns()
    for name, column in RESULTS.columns().items():
        if isinstance(column, Coded):
            assert stored[name].texts() == column.texts()
        else:
            np.testing.assert_array_equal(stored[name], column, strict=True)


def test_results_come_back_exactly_and_holdings_count_those_that_stand(workspace):
    assert_whole(workspace)
    assert workspace.tool_files.find("tool").holdings == Holdings(
        results=3,
        findings=("Nodule", "Mass"),
        versions=("1", "2"),
        first=date(2025, 3, 3),
        last=date(2025, 3, 12),
        has_scores=True,
    )


def test_a_flipped_byte_is_damage_and_is_not_backed_up(workspace, tmp_path):
    content = bytearray(workspace.database.path.read_bytes())
    content[content.index(RESULTS.day.tobytes())] ^= 1
    workspace.database.path.write_bytes(content)
    with pytest.raises(Damaged, match="results of a tool"):
        assert_whole(workspace)
    with Session(workspace.folder) as session, pytest.raises(Damaged):
        session.run("backup", out=tmp_path / "b.zip")


def test_a_change_that_fails_leaves_nothing_behind(workspace):
    def fail_halfway(name):
        with workspace.tool_files.changing(name, create=True) as file:
            file.write_results(RESULTS[np.array([0])])
            file.put("profile", Profile(owner="Nobody"))
            raise InputError("stop")

    before = held(workspace.folder)
    for name in ("tool", "new"):
        with pytest.raises(InputError, match="stop"):
            fail_halfway(name)
    assert held(workspace.folder) == before


def test_nothing_can_be_written_while_reading(workspace):
    with pytest.raises(InputError), workspace.tool_files.reading("tool") as file:
        file.put("profile", Profile())
    assert workspace.tool_files.find("tool").profile.owner == "Chest lead"


def test_a_column_that_an_older_release_lacked_is_unknown(workspace):
    workspace.database.rows("DELETE FROM tool_columns WHERE name IN ('version', 'score')")
    with workspace.tool_files.reading("tool") as file:
        results = file.results()
    assert results.version.texts() == [""] * 4
    assert np.isnan(results.score).all()
    assert results.flag.tolist() == [1, 0, -1, 0]


def test_a_workspace_of_results_alone_is_backed_up_and_restored(workspace, tmp_path):
    backup = tmp_path / "b.zip"
    with Session(workspace.folder) as session:
        # An empty workspace may not replace a backup.
        for _ in range(2):
            holds = session.run("backup", out=backup, yes=True)["holds"]
    assert (holds["tools"], holds["results"], holds["models"]) == (1, 3, 0)
    stock_tool(tmp_path / "other", "another", RESULTS)
    with Session(tmp_path / "other") as session:
        with pytest.raises(ApprovalRequired):
            session.run("restore", file=backup)
        assert session.run("restore", file=backup, yes=True)["holds"] == holds
    with closing(Workspace(tmp_path / "other")) as restored:
        assert_whole(restored)


@pytest.mark.parametrize("lose", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_a_lost_database_is_not_taken_for_a_new_workspace(workspace, tmp_path, lose):
    with Session(workspace.folder) as session:
        session.run("backup", out=tmp_path / "b.zip")
    workspace.close()
    lose(workspace.database.path)
    with Session(workspace.folder) as session:
        with pytest.raises(Damaged, match="Restore a backup"):
            session.run("tool add", name="tool")
        session.run("restore", file=tmp_path / "b.zip", yes=True)
        assert session.run("tool show", name="tool")["holdings"]["results"] == 3


def test_a_model_in_a_workspace_of_format_2_becomes_a_tool(tmp_path):
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as old:
        old.executescript("".join(shipped_migrations()[:2]) + "PRAGMA user_version = 2;")
        old.execute("INSERT INTO tools (name) VALUES ('tool')")
        model = ("0" * 64, card().model_dump_json())
        old.execute("INSERT INTO model_versions VALUES (1, 1, ?, ?, 'timm', 1, '')", model)
        old.commit()
    stock_tool(tmp_path, "tool", RESULTS)
    with closing(Workspace(tmp_path)) as workspace:
        assert_whole(workspace)
        assert workspace.tools.get("tool").card == card()
        assert [tool.has_model for tool in workspace.tool_files.all()] == [True]
    assert (tmp_path / "backups" / "workspace-format-2.sqlite").exists()


def test_weights_come_and_go_beside_results(workspace):
    states = [workspace.tool_files.find("tool")]
    for name in ("tool", "only weights"):
        workspace.tools.add(name, workspace.blobs.put(b"weights"), card(), "timm", 1)
    states.append(workspace.tool_files.find("tool"))
    for name in ("tool", "only weights"):
        workspace.tools.remove(name)
    states += workspace.tool_files.all()
    assert [(at.has_model, at.revision) for at in states] == [(False, 1), (True, 2), (False, 3)]
    assert_whole(workspace)
