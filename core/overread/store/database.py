"""Connections to a workspace's SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from overread.domain.errors import InputError

_BUSY_SECONDS = 30
_REMEDIES = {
    "SQLITE_BUSY": "Another copy of Overread is writing to it; try again when that has finished.",
    "SQLITE_FULL": "The disk is full; free some space and try again.",
    "SQLITE_READONLY": "It is read-only; check your rights in that folder.",
    "SQLITE_CANTOPEN": "Check that the folder exists and that you may write to it.",
    "SQLITE_IOERR": "Check the disk or the network share.",
    "SQLITE_NOTADB": "It is damaged or is not Overread's; restore it from a copy.",
    "SQLITE_CORRUPT": "It is damaged; restore it from a copy.",
}


class Database:
    """Each use opens its own connection, so any thread may call."""

    def __init__(self, path: Path) -> None:
        self.path = path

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
