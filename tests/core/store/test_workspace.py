import sqlite3
import stat

import numpy as np
import pytest

from overread.domain.errors import InputError
from overread.domain.runs import Run
from overread.store.database import Database
from overread.store.files import check_destination, replacing
from overread.store.migrations import format_version, migrate, shipped_migrations
from overread.store.score_cache import ScoreCache
from overread.store.workspace import Workspace

RUN = Run(id="r", operation="score", started_at="", finished_at="")


@pytest.fixture
def workspace(tmp_path):
    opened = Workspace(tmp_path / "new" / "workspace")
    opened.runs.add(RUN, "{}", "{}")
    return opened


def test_a_new_workspace_is_private_and_keeps_the_rollback_journal(workspace):
    assert stat.S_IMODE(workspace.folder.stat().st_mode) == 0o700
    assert format_version(workspace.database) == len(shipped_migrations())
    assert workspace.database.rows("PRAGMA journal_mode")[0][0] == "delete"


def test_a_newer_format_is_refused_untouched(workspace):
    workspace.database.rows("PRAGMA user_version = 999")
    before = workspace.database.path.read_bytes()
    with pytest.raises(InputError, match="newer Overread"):
        Workspace(workspace.folder)
    assert workspace.database.path.read_bytes() == before


def test_a_migration_keeps_the_records_and_a_backup(workspace, tmp_path):
    old = len(shipped_migrations())
    scripts = [*shipped_migrations(), "ALTER TABLE runs ADD COLUMN note TEXT DEFAULT 'a;b';"]
    migrate(workspace.database, tmp_path / "backups", scripts)
    assert tuple(workspace.database.rows("SELECT id, note FROM runs")[0]) == ("r", "a;b")
    backup = Database(tmp_path / "backups" / f"workspace-format-{old}.sqlite")
    assert (format_version(backup), len(backup.rows("SELECT * FROM runs"))) == (old, 1)


def test_a_failed_migration_changes_nothing(workspace, tmp_path):
    scripts = [*shipped_migrations(), "DELETE FROM runs; NOT SQL;"]
    with pytest.raises(sqlite3.OperationalError):
        migrate(workspace.database, tmp_path, scripts)
    assert Workspace(workspace.folder).runs.all() == [RUN]


def test_a_run_cannot_be_rewritten(workspace):
    with pytest.raises(sqlite3.IntegrityError, match="never rewritten"):
        workspace.database.rows("UPDATE runs SET result = '[]'")


def test_a_damaged_database_or_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "workspace.sqlite").write_text("This is not a database, whatever its name. " * 9)
    with pytest.raises(InputError, match="Restore a backup"):
        Workspace(tmp_path).require_readable()
    with pytest.raises(InputError, match="cannot be made"):
        Workspace(tmp_path / "workspace.sqlite")


def test_a_damaged_blob_is_never_returned(workspace):
    sha256 = workspace.blobs.put(b"scores")
    assert workspace.blobs.read(sha256) == b"scores"
    workspace.blobs.path(sha256).write_bytes(b"scoreS")
    with pytest.raises(InputError, match="damaged"):
        workspace.blobs.read(sha256)


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    def fill_the_disk():
        with replacing(tmp_path / "report.pdf") as stream:
            stream.write(b"half")
            raise OSError(28, "No space left on device")

    (tmp_path / "report.pdf").write_bytes(b"old")
    with pytest.raises(InputError, match="No space left"):
        fill_the_disk()
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [
        ("report.pdf", b"old")
    ]


@pytest.mark.parametrize("name", ["image.dcm", ".", "image.dcm/report.pdf"])
def test_a_destination_that_cannot_be_right_is_refused(tmp_path, name):
    (tmp_path / "image.dcm").touch()
    with pytest.raises(InputError):
        check_destination(tmp_path / name, ".pdf")


def test_the_cache_drops_its_oldest_scores(tmp_path):
    cache = ScoreCache(tmp_path / "cache" / "scores.sqlite", limit=3)
    for number in range(5):
        cache.put([("recipe", f"image{number}", "cpu", np.array([number / 7]))])
    kept = {image: scores[0] for image, (scores, _) in cache.get("recipe").items()}
    assert kept == {"image2": 2 / 7, "image3": 3 / 7, "image4": 4 / 7}
    assert cache.get("another recipe") == {}
