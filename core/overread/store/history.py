"""The append-only history. Each entry holds the hash of the one before it."""

import getpass
import hashlib
import json
import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from overread.domain.history import Chain, Deed
from overread.domain.runs import now
from overread.store.database import Database

_RUN = "id, operation, started_at, finished_at, request, result_sha256"
_SUBJECTS = ("tool", "model", "name", "data", "run")
_VERSION = re.compile(r"@\d+$")
_FAULTS_LISTED = 5


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, action: str, subjects: tuple[str, ...] = (), about: str = "") -> None:
        """For a change that is stored as no run."""
        with self._database.transaction() as connection:
            append(connection, action=action, subjects=subjects, about=about)

    def deeds(self) -> list[Deed]:
        """Newest first. One that cannot be read is left to `check` to report."""
        rows = self._database.rows("SELECT CAST(entry AS BLOB) FROM history ORDER BY number DESC")
        return [deed for row in rows if (deed := _read(row[0]))]

    def hash_at(self, number: int) -> str | None:
        rows = self._database.rows("SELECT sha256 FROM history WHERE number = ?", number)
        return rows[0][0] if rows else None

    def check(self) -> Chain:
        with self._database.connect() as connection:
            # One moment's view, whoever else is writing.
            connection.execute("BEGIN")
            query = "SELECT number, CAST(entry AS BLOB), sha256 FROM history ORDER BY number"
            rows = connection.execute(query).fetchall()
            deeds = [_read(entry) for _, entry, _ in rows]
            faults = [*_breaks(rows, deeds), *_mismatches(connection, [at for at in deeds if at])]
        if rest := faults[_FAULTS_LISTED:]:
            faults[_FAULTS_LISTED:] = [f"and {len(rest):,} more"]
        seal = f"{rows[-1][0]}:{rows[-1][2]}" if rows else None
        return Chain(entries=len(rows), seal=seal, faults=tuple(faults))


def append(connection: sqlite3.Connection, **facts: Any) -> None:
    """Within the transaction that makes the change, so that neither is stored alone."""
    last = connection.execute("SELECT number, sha256 FROM history ORDER BY number DESC").fetchone()
    number, previous = (last[0] + 1, last[1]) if last else (1, "")
    deed = Deed(number=number, at=now(), account=_account(), previous=previous, **facts)
    entry = deed.model_dump_json(exclude_defaults=True)
    row = (number, entry, hashlib.sha256(entry.encode()).hexdigest())
    connection.execute("INSERT INTO history VALUES (?, ?, ?)", row)


def append_run(connection: sqlite3.Connection, run: str) -> None:
    row = connection.execute(f"SELECT {_RUN} FROM runs WHERE id = ?", (run,)).fetchone()
    operation, request = row[1], json.loads(row[4])
    # The monitor's `by` is the length of a period.
    by = request.get("by") if operation != "monitor" else None
    facts = {"subjects": subjects_of(request), "by": by or "", "run_sha256": _run_hash(row)}
    append(connection, action=operation, run=run, **facts)


def subjects_of(request: dict[str, Any]) -> tuple[str, ...]:
    """Only names that the user gave to things, and never a path, which may name a patient."""
    names = filter(None, map(request.get, _SUBJECTS))
    return tuple(dict.fromkeys(_VERSION.sub("", name) for name in names))


def _read(entry: bytes) -> Deed | None:
    with suppress(ValidationError):
        return Deed.model_validate_json(entry)
    return None


def _breaks(rows: list[sqlite3.Row], deeds: list[Deed | None]) -> Iterator[str]:
    last_number, last_hash = 0, ""
    for (number, entry, sha256), deed in zip(rows, deeds, strict=True):
        if deed is None or deed.number != number or hashlib.sha256(entry).hexdigest() != sha256:
            yield f"entry {number} was changed"
        elif number != last_number + 1:
            yield f"what came before entry {number} was removed"
        elif deed.previous != last_hash:
            yield f"entry {last_number} was replaced"
        last_number, last_hash = number, sha256


def _mismatches(connection: sqlite3.Connection, deeds: list[Deed]) -> Iterator[str]:
    logged = {deed.run: deed.run_sha256 for deed in deeds if deed.run_sha256}
    for row in connection.execute(f"SELECT {_RUN}, in_history FROM runs"):
        expected = logged.pop(row[0], None)
        if expected is None and row["in_history"]:
            yield f"run {row[0]} has no entry"
        elif expected not in (None, _run_hash(row)):
            yield f"run {row[0]} was changed"
    yield from (f"run {run} was removed" for run in logged)
    kept = {row[0] for row in connection.execute("SELECT sha256 FROM reports")}
    for deed in deeds:
        if deed.report_sha256 and deed.report_sha256 not in kept:
            yield f"the report of entry {deed.number} was removed"


def _run_hash(row: sqlite3.Row) -> str:
    return hashlib.sha256(json.dumps(list(row)[:6]).encode()).hexdigest()


def _account() -> str:
    if sys.platform == "win32":
        return getpass.getuser()
    # Not getpass, which here would believe an environment variable.
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return f"user {os.getuid()}"
