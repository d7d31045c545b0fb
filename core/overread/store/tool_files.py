"""All that is kept for a tool besides its weights: its profile, results, labels and notes."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TypeVar

import numpy as np

from overread.domain.columns import Columns
from overread.domain.inventory import Event, Holdings, Profile, Tool
from overread.domain.record import Record
from overread.domain.results import UNDATED, Results
from overread.store.column_format import decode, encode
from overread.store.database import Database
from overread.store.names import unknown_name

Kept = TypeVar("Kept", bound=Record)
Table = TypeVar("Table", bound=Columns)


class ToolFile:
    """One tool, within one transaction. A `kind` is part of the workspace's format."""

    def __init__(self, database: Database, connection: sqlite3.Connection, name: str) -> None:
        self._database, self._connection, self.name = database, connection, name
        row = connection.execute("SELECT id FROM tools WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise unknown_name("tool", name, _names(connection), "results import")
        self._id: int = row["id"]

    def tool(self) -> Tool:
        revision, has_model = self._connection.execute(
            "SELECT revision, id IN (SELECT tool_id FROM model_versions) FROM tools WHERE id = ?",
            (self._id,),
        ).fetchone()
        return Tool(
            name=self.name,
            revision=revision,
            has_model=has_model,
            profile=self.profile(),
            holdings=self.record("holdings", Holdings) or Holdings(),
            events=tuple(sorted(self.records("event", Event), key=lambda event: event.date)),
        )

    def profile(self) -> Profile:
        return self.record("profile", Profile) or Profile()

    def records(self, kind: str, of_type: type[Kept]) -> list[Kept]:
        """Oldest first."""
        rows = self._connection.execute(
            "SELECT record FROM tool_records WHERE tool_id = ? AND kind = ? ORDER BY rowid",
            (self._id, kind),
        )
        return [of_type.model_validate_json(row["record"]) for row in rows]

    def record(self, kind: str, of_type: type[Kept], key: str = "") -> Kept | None:
        row = self._connection.execute(
            "SELECT record FROM tool_records WHERE tool_id = ? AND kind = ? AND key = ?",
            (self._id, kind, key),
        ).fetchone()
        return of_type.model_validate_json(row["record"]) if row else None

    def put(self, kind: str, record: Record, key: str = "") -> None:
        self._connection.execute(
            "INSERT INTO tool_records VALUES (?, ?, ?, ?) "
            "ON CONFLICT (tool_id, kind, key) DO UPDATE SET record = excluded.record",
            (self._id, kind, key, record.model_dump_json()),
        )

    def drop(self, kind: str, key: str = "") -> bool:
        query = "DELETE FROM tool_records WHERE tool_id = ? AND kind = ? AND key = ?"
        return self._connection.execute(query, (self._id, kind, key)).rowcount == 1

    def table(self, kind: str, of_type: type[Table]) -> Table:
        """Empty if none was written. A column that an older release lacked is unknown."""
        columns = {}
        for name, crc32, content in self._connection.execute(
            "SELECT name, crc32, content FROM tool_columns WHERE tool_id = ? AND kind = ?",
            (self._id, kind),
        ):
            # SQLite does not notice a changed byte, and these become clinical figures.
            if zlib.crc32(content) != crc32:
                raise self._database.damaged(f"the {kind} of a tool are not as they were stored")
            columns[name] = decode(content)
        return of_type.build(**columns)

    def write(self, kind: str, table: Columns) -> None:
        """Replaces the whole table."""
        self._connection.execute(
            "DELETE FROM tool_columns WHERE tool_id = ? AND kind = ?", (self._id, kind)
        )
        for name, column in table.columns().items():
            content = encode(column)
            self._connection.execute(
                "INSERT INTO tool_columns VALUES (?, ?, ?, ?, ?)",
                (self._id, kind, name, zlib.crc32(content), content),
            )

    def checksums(self) -> list[int]:
        """These change whenever a table does."""
        query = "SELECT crc32 FROM tool_columns WHERE tool_id = ? ORDER BY kind, name"
        return [row["crc32"] for row in self._connection.execute(query, (self._id,))]

    def results(self) -> Results:
        """With the rows that corrections have replaced."""
        return self.table("results", Results)

    def write_results(self, results: Results) -> None:
        self.write("results", results)
        self.put("holdings", _holdings(results.standing()))

    def exams(self) -> Results:
        return self.table("exams", Results)


class ToolFiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Tool]:
        with self._database.connect() as connection:
            connection.execute("BEGIN")
            return [ToolFile(self._database, connection, at).tool() for at in _names(connection)]

    def find(self, name: str) -> Tool | None:
        return next((tool for tool in self.all() if tool.name == name), None)

    @contextmanager
    def reading(self, name: str) -> Iterator[ToolFile]:
        """As it is at one moment. Writers wait meanwhile, so compute afterwards."""
        with self._database.connect() as connection:
            connection.execute("BEGIN")
            connection.execute("PRAGMA query_only = ON")
            yield ToolFile(self._database, connection, name)

    @contextmanager
    def changing(
        self, name: str, *, create: bool = False, revise: bool = True
    ) -> Iterator[ToolFile]:
        """All of the changes are stored, or none. Only a revised tool outlasts its model."""
        with self._database.transaction() as connection:
            if create:
                connection.execute("INSERT OR IGNORE INTO tools (name) VALUES (?)", (name,))
            yield ToolFile(self._database, connection, name)
            if revise:
                connection.execute(
                    "UPDATE tools SET revision = revision + 1 WHERE name = ?", (name,)
                )


def _names(connection: sqlite3.Connection) -> list[str]:
    return [row["name"] for row in connection.execute("SELECT name FROM tools ORDER BY name")]


def _holdings(results: Results) -> Holdings:
    days = results.day[results.day != UNDATED]
    began = np.full(len(results.version.values), np.iinfo(np.int32).max)
    np.minimum.at(began, results.version.codes, results.day)
    first_day = dict(zip(results.version.values, began.tolist(), strict=True))
    return Holdings(
        results=len(results),
        findings=tuple(results.finding.used()),
        scanners=tuple(filter(None, results.scanner.used())),
        versions=tuple(sorted(filter(None, results.version.used()), key=first_day.__getitem__)),
        first=date.fromordinal(days.min()) if len(days) else None,
        last=date.fromordinal(days.max()) if len(days) else None,
        has_scores=bool(np.isfinite(results.score).any()),
    )
