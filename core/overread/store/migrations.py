"""Bringing a workspace up to this release's format."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from overread.domain.errors import InputError
from overread.store.database import Database
from overread.store.files import draft_of
from overread_resources import resource_path


def shipped_migrations() -> list[str]:
    """The script at position n takes format n to format n + 1."""
    scripts = sorted(resource_path("migrations").glob("*.sql"))
    return [script.read_text(encoding="utf-8") for script in scripts]


def format_version(database: Database) -> int:
    return int(database.rows("PRAGMA user_version")[0][0])


def migrate(database: Database, backups: Path | None, scripts: Sequence[str]) -> None:
    is_new = format_version(database) == 0
    while (version := format_version(database)) < len(scripts):
        if backups and not is_new:
            _back_up(database, backups / f"workspace-format-{version}.sqlite")
        with database.transaction() as connection:
            # Another copy of the program may have got here first.
            if connection.execute("PRAGMA user_version").fetchone()[0] != version:
                continue
            if version == 0 and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise InputError(f"{database.path} is not Overread's. Choose another folder.")
            for statement in _statements(scripts[version]):
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {version + 1}")
    if version > len(scripts):
        raise InputError(
            f"The workspace {database.path.parent} was written by a newer Overread (format "
            f"{version}; this release reads up to {len(scripts)}). Install the newer release."
        )


def _back_up(database: Database, destination: Path) -> None:
    with draft_of(destination) as draft:
        database.copy_to(draft)
        draft.replace(destination)


def _statements(script: str) -> Iterator[str]:
    """One at a time, because executescript would commit the open transaction."""
    pending = ""
    for piece in script.split(";"):
        pending += piece + ";"
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
