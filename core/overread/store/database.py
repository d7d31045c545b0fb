"""Connections to a workspace's SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from overread.domain.errors import Damaged, InputError

_BUSY_SECONDS = 30
RESTORE_ADVICE = "Restore a backup, with `overread restore` or in Settings."
_DAMAGE = ("SQLITE_NOTADB", "SQLITE_CORRUPT")
_REMEDIES = {
    "SQLITE_BUSY": "Another copy of Overread is writing to it; try again when that has finished.",
    "SQLITE_FULL": "The disk is full; free some space and try again.",
    "SQLITE_READONLY": "It is read-only; check your rights in that folder.",
    "SQLITE_CANTOPEN": "Check that the folder exists and that you may write to it.",
    "SQLITE_IOERR": "Check the free space, and the disk or the network share.",
    "SQLITE_PERM": "Check your rights in that folder.",
}


class Database:
    """Each use opens its own connection, so any thread may call."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = path.with_name(f"{path.name}-journal")

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        # The default rollback journal is kept, because WAL fails on network shares.
        try:
            with closing(
                sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
            ) as connection:
                connection.row_factory = sqlite3.Row
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA secure_delete = ON")
                yield connection
        except sqlite3.DatabaseError as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            if code in _DAMAGE:
                raise self.damaged(str(error)) from error
            if code not in _REMEDIES:
                raise
            raise InputError(f"{self.path} cannot be used ({error}). {_REMEDIES[code]}") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            # Closing without a commit rolls back.
            yield connection
            connection.execute("COMMIT")

    def rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        with self.connect() as connection:
            return connection.execute(query, parameters).fetchall()

    def damaged(self, how: str) -> Damaged:
        return Damaged(f"{self.path} is damaged ({how}). {RESTORE_ADVICE}")

    def copy_to(self, destination: Path) -> None:
        """As it is at one moment, whoever else is writing."""
        with self.connect() as source:
            # This gives up on a busy database after a while; `backup` would wait for ever.
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master").fetchone()
            try:
                with closing(sqlite3.connect(destination)) as copy:
                    copy.execute("PRAGMA journal_mode = OFF")
                    source.backup(copy)
            except sqlite3.OperationalError as error:
                raise InputError(
                    f"The database could not be copied to {destination.parent} ({error}). "
                    "Check the free space and your rights in that folder."
                ) from error
