"""Putting a backup in place of what a workspace holds.

Blobs are only added until one rename replaces the database. So wherever this is stopped, the
workspace is wholly the old one or wholly the new one.
"""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from overread.domain.errors import Damaged, InputError
from overread.store.backup_file import BackupReader
from overread.store.database import Database
from overread.store.files import creating, draft_of, put_in_place, replacing
from overread.store.job_notes import note, noted
from overread.store.migrations import format_version, migrate, shipped_migrations
from overread.store.soundness import check_sound
from overread.store.workspace import DATABASE_NAME, Workspace

Report = Callable[[str, float | None], None]


def check_alone(workspace: Workspace) -> None:
    locks = workspace.locks
    with locks.turn():
        # A program that uses the Python API may have a job in another thread.
        busy = any(noted(notes, "job") for notes in locks.notes_of(locks.copy))
        if busy or any(locks.others().values()):
            raise InputError(
                f"The workspace {workspace.folder} is in use. Close Overread's window, let other "
                "commands finish, and restore again."
            )


def verify_backup(backup: BackupReader, workspace: Workspace, report: Report) -> None:
    if DATABASE_NAME not in backup.manifest.files:
        raise backup.refusal("it has no database")
    needed, free = backup.manifest.size, shutil.disk_usage(workspace.folder).free
    if needed > free:
        raise InputError(
            f"The backup needs {needed / 1e6:,.1f} MB, and the workspace's disk has "
            f"{free / 1e6:,.1f} MB free. Free some space, or restore to another workspace."
        )
    done = 0
    for name in backup.manifest.files:
        for chunk in backup.chunks(name):
            done += len(chunk)
            report("Verifying the backup", done / needed)


def restore_backup(
    backup: BackupReader, workspace: Workspace, report: Report, *, keep_old: bool
) -> Path | None:
    """Returns the folder in which what was replaced is kept, as a workspace of its own."""
    with workspace.locks.turn(), draft_of(workspace.database.path) as draft:
        check_alone(workspace)
        _unpack_database(backup, draft)
        report("Setting the present workspace aside", None)
        old_blobs = workspace.blobs.all()
        kept = _set_aside(workspace) if keep_old else None
        try:
            _unpack_files(backup, workspace, old_blobs, report)
            report("Restoring", 1)
        except BaseException:
            # Nothing has been replaced, so the copy would only take up room.
            if kept:
                shutil.rmtree(kept, ignore_errors=True)
            raise
        if kept:
            note("spare blob", *old_blobs)
        # Colleagues who share the workspace keep their rights. Some shares have no modes.
        with suppress(OSError):
            shutil.copymode(workspace.database.path, draft)
        # SQLite would play a journal that it finds into the new database.
        workspace.database.journal.unlink(missing_ok=True)
        put_in_place(draft, workspace.database.path)
    return kept


def _unpack_database(backup: BackupReader, draft: Path) -> None:
    with creating(draft, private=True) as stream:
        stream.writelines(backup.chunks(DATABASE_NAME))
    database, scripts = Database(draft), shipped_migrations()
    try:
        version = format_version(database)
        if version > len(scripts):
            raise backup.too_new()
        if version < 1:
            raise backup.refusal("its database is not Overread's")
        migrate(database, None, scripts)
        check_sound(database)
    except (Damaged, sqlite3.DatabaseError) as error:
        raise backup.refusal("its database is damaged") from error


def _unpack_files(
    backup: BackupReader, workspace: Workspace, old_blobs: set[str], report: Report
) -> None:
    blobs = {name: at.sha256 for name, at in backup.manifest.files.items() if "blobs/" in name}
    note("new blob", *set(blobs.values()) - old_blobs)
    workspace.keys_folder.mkdir(mode=0o700, exist_ok=True)
    # In this order the certificates come last, so a failed restore seldom adds to what is trusted.
    names = sorted(backup.manifest.files.keys() - {DATABASE_NAME})
    for done, name in enumerate(names):
        report("Restoring", done / len(names))
        if name not in blobs or not workspace.blobs.is_whole(blobs[name]):
            with replacing(workspace.folder / name) as stream:
                stream.writelines(backup.chunks(name))


def _set_aside(workspace: Workspace) -> Path:
    name = f"replaced-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    kept, database = workspace.backups_folder / name, workspace.database
    with draft_of(kept) as draft:
        draft.mkdir(mode=0o700)
        (draft / "blobs").mkdir()
        # Byte for byte, so that even a damaged database is kept for whoever can mend it.
        for path in filter(Path.exists, (database.path, database.journal)):
            _copy(path, draft / path.name)
        for path in map(workspace.blobs.path, workspace.blobs.all()):
            try:
                # A blob is never changed in place, so two names can share it.
                os.link(path, draft / "blobs" / path.name)
            except OSError:
                _copy(path, draft / "blobs" / path.name)
        put_in_place(draft, kept)
    return kept


def _copy(source: Path, destination: Path) -> None:
    with source.open("rb") as original, creating(destination, private=True) as copy:
        shutil.copyfileobj(original, copy)
