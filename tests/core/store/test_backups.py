import hashlib
import json
import random
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from overread import ApprovalRequired, Cancelled, InputError, Job, Session
from overread.store.database import Database
from overread.store.workspace import Workspace
from support.stocked import audited_copy, held, litter, stock_by_hand

# Restores into copy after copy, killed each time one rename or removal later than the last.
KILLED_RESTORES = """
import itertools, os, shutil, sys
from overread import Session
for step in itertools.count():
    folder = shutil.copytree(sys.argv[1], f"{sys.argv[1]}-{step:02}")
    if not os.fork():
        session, left = Session(folder), itertools.count(step, -1)
        sys.addaudithook(
            lambda event, _: event in ("os.rename", "os.remove")
            and not next(left)
            and os.kill(os.getpid(), 9)
        )
        session.run("restore", file=sys.argv[2], yes=True)
        os._exit(0)
    if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -9:
        sys.exit(status)
"""


def run(workspace, command, **arguments):
    with Session(workspace) as session:
        return session.run(command, **arguments)


def carried(folder):
    """What is held, less the entries that a backup and a restore add to the history afterwards."""
    records, blobs = held(folder)
    afterwards = ('"action":"backup"', '"action":"restore"')
    return [row for row in records if not any(at in row for at in afterwards)], blobs


@pytest.fixture
def source(tmp_path):
    return stock_by_hand(tmp_path / "source", "new")


@pytest.fixture
def target(tmp_path):
    return stock_by_hand(tmp_path / "target", "old")


@pytest.fixture
def backup(source, tmp_path):
    return Path(run(source, "backup", out=tmp_path / "backup.zip")["out"])


def rewrite(backup, change):
    with ZipFile(backup) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files.pop("manifest.json"))
    change(files, manifest)
    with ZipFile(backup, "w") as archive:
        for name, content in (files | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


def listed(name, content):
    def change(files, manifest):
        files[name] = content
        sha256 = hashlib.sha256(content).hexdigest()
        manifest["files"][name] = {"sha256": sha256, "size": len(content)}

    return change


def test_on_another_computer_the_audit_is_back_and_its_report_is_trusted(session, tmp_path):
    audit = audited_copy(session, first := tmp_path / "first")
    saved = run(first, "backup", out=tmp_path / "backup.zip")
    assert saved["sha256"] == hashlib.sha256((tmp_path / "backup.zip").read_bytes()).hexdigest()
    assert stat.S_IMODE((tmp_path / "backup.zip").stat().st_mode) == 0o600
    assert "holds patient data" in saved["notes"][0]
    with Session(tmp_path / "second") as second:
        assert not second.run("verify", file=audit["report"])["trusted"]
        restored = second.run("restore", file=saved["out"])
        assert restored["replaced"] is None
        # The shared workspace may hold data sets whose folders other tests have removed.
        gone = [
            at["name"] for at in second.run("list")["datasets"] if not Path(at["folder"]).exists()
        ]
        assert restored["warnings"] == [
            f"The folder of the data set '{name}' cannot be found." for name in gone
        ]
        assert second.run("show", run=audit["run"])["results"] == audit["results"]
        assert second.run("verify", file=audit["report"])["trusted"]
    assert carried(tmp_path / "second") == carried(first)
    assert not list((tmp_path / "second").rglob("*.p12"))


def test_what_is_replaced_needs_approval_and_is_kept_as_a_workspace(backup, source, target):
    before = held(target)
    with pytest.raises(ApprovalRequired):
        run(target, "restore", file=backup)
    assert held(target) == before
    kept = Path(run(target, "restore", file=backup, yes=True)["replaced"])
    assert (carried(target), held(kept), litter(target)) == (carried(source), before, [])
    assert run(kept, "model remove", name="model old", yes=True) == {"removed": "model old"}


def test_a_damaged_workspace_is_restored_and_its_remains_are_kept(backup, source, target):
    (target / "workspace.sqlite").write_bytes(remains := b"ruined " * 999)
    with Session(target) as session:
        with pytest.raises(InputError, match="damaged"):
            session.run("backup", out=backup, yes=True)
        kept = Path(session.run("restore", file=backup, yes=True)["replaced"])
        assert session.run("settings")["theme"] == "dark"
    assert carried(target) == carried(source)
    assert (kept / "workspace.sqlite").read_bytes() == remains
    assert len(list(kept.glob("blobs/*"))) == 3


def test_a_damaged_blob_is_warned_of_and_an_older_backup_mends_it(backup, source, tmp_path):
    before = carried(source)
    (source / "blobs" / hashlib.sha256(b"pdf new").hexdigest()).write_bytes(b"other")
    (warning,) = run(source, "backup", out=tmp_path / "later.zip")["warnings"]
    assert "report of run run-new" in warning
    (warning,) = run(tmp_path / "empty", "restore", file=tmp_path / "later.zip")["warnings"]
    assert "report of run run-new" in warning
    assert run(source, "restore", file=backup, yes=True)["warnings"] == []
    assert carried(source) == before


def test_a_backup_is_of_one_moment_while_another_copy_works(source, tmp_path):
    before = held(source)

    def meddle(progress):
        if progress.message == "Checking the stored files" and progress.fraction == 0:
            run(source, "model remove", name="model new", yes=True)
            stock_by_hand(source, "later")

    assert run(source, "backup", out=tmp_path / "b.zip", job=Job(meddle))["warnings"] == []
    run(tmp_path / "copy", "restore", file=tmp_path / "b.zip")
    assert carried(tmp_path / "copy") == before
    assert b"weights new" not in held(source)[1].values()


def test_an_existing_file_is_not_replaced_unasked(backup, target):
    before = backup.read_bytes()
    for command in ("backup", "support"):
        with pytest.raises(ApprovalRequired, match="exists"):
            run(target, command, out=backup)
    assert backup.read_bytes() == before


def test_restore_needs_the_workspace_alone(backup, target):
    with closing(Workspace(target)), pytest.raises(InputError, match="in use"):
        run(target, "restore", file=backup, yes=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda files, manifest: manifest.update(backup_format=2, more=1), "newer Overread"),
        (lambda files, manifest: manifest.update(workspace_format=999), "newer Overread"),
        (lambda files, manifest: manifest.clear(), "not one that Overread writes"),
        (lambda files, manifest: files.popitem(), "not those that it lists"),
        (lambda files, manifest: files.update({"../escaped": b"x"}), "not those that it lists"),
        (lambda files, manifest: files.update({at: files[at][::-1] for at in files}), "checksum"),
        (listed("../escaped", b"x"), "not one that Overread writes"),
        (listed("blobs/../../escaped", b"x"), "not one that Overread writes"),
        (listed("keys\\..\\..\\escaped", b"x"), "not one that Overread writes"),
        (listed("keys/workstation/signer.p12", b"x"), "not one that Overread writes"),
        (listed(f"blobs/{'0' * 64}", b"x"), "checksum"),
        (listed("workspace.sqlite", b"ruined " * 99), "database is damaged"),
        (listed("workspace.sqlite", b""), "not Overread's"),
    ],
)
def test_an_unfit_backup_is_refused_before_anything_changes(
    backup, target, tmp_path, change, cause
):
    before = held(target), sorted(tmp_path.rglob("*.sqlite"))
    rewrite(backup, change)
    with pytest.raises(InputError, match=cause):
        run(target, "restore", file=backup, yes=True)
    assert (held(target), sorted(tmp_path.rglob("*.sqlite"))) == before
    assert litter(tmp_path) + list(tmp_path.rglob("*escaped")) == []


def test_a_newer_database_is_refused_whatever_the_list_says(backup, source, target):
    Database(source / "workspace.sqlite").rows("PRAGMA user_version = 999")
    rewrite(backup, listed("workspace.sqlite", (source / "workspace.sqlite").read_bytes()))
    with pytest.raises(InputError, match="newer Overread"):
        run(target, "restore", file=backup, yes=True)


def test_no_changed_or_lost_byte_restores_something_else(backup, source, tmp_path):
    whole, chance, right, refused = backup.read_bytes(), random.Random(0), carried(source), 0
    for number in range(150):
        damaged, at = bytearray(whole), chance.randrange(len(whole))
        damaged[at] ^= 1 << chance.randrange(8)
        backup.write_bytes(damaged if number % 10 else whole[:at])
        try:
            run(tmp_path / "copy", "restore", file=backup, yes=True)
            assert carried(tmp_path / "copy") == right
        except InputError:
            refused += 1
    assert refused > 100


def test_a_cancelled_restore_leaves_the_workspace_as_it_was(backup, target):
    before = held(target)
    job = Job(lambda at: at.message == "Restoring" and at.fraction > 0 and job.cancel())
    with pytest.raises(Cancelled):
        run(target, "restore", file=backup, yes=True, job=job)
    assert (held(target), litter(target), list(target.glob("backups/*"))) == (before, [], [])


@pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals.")
def test_a_restore_killed_at_any_step_leaves_the_old_or_the_new(backup, source, target, tmp_path):
    old, new, outcomes = held(target), carried(source), []
    subprocess.run([sys.executable, "-c", KILLED_RESTORES, target, backup], check=True)
    for folder in sorted(tmp_path.glob("target-*")):
        Workspace(folder).close()
        assert litter(folder) == []
        outcomes.append([old, new].index(carried(folder)))
        if outcomes[-1]:
            assert list(map(held, folder.glob("backups/*"))) == [old]
    assert (outcomes[0], outcomes[-2]) == (0, 1)
