import hashlib
import json
import sqlite3
from typing import Any, TypeVar

from overread.domain.audit_run import Audit
from overread.domain.record import Record
from overread.domain.runs import Interruption, Run, SignedReport
from overread.store.database import Database
from overread.store.history import append, append_run
from overread.store.names import unknown_name

Stored = TypeVar("Stored", bound=Record)

_INTERRUPTED = "interrupted"
_COLUMNS = "(id, operation, started_at, finished_at, request, result, result_sha256, in_history)"


class Runs:
    """What was done, and the reports signed from it. Rows are added and never changed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run: Run, request_json: str, result_json: str) -> None:
        self._insert("INSERT", run, request_json, result_json)

    def add_interruption(self, job: Interruption) -> bool:
        """False if the job had got as far as being recorded."""
        run = Run(id=job.run, operation=_INTERRUPTED, started_at=job.started_at, finished_at="")
        return self._insert("INSERT OR IGNORE", run, "{}", job.model_dump_json())

    def interruptions(self) -> list[Interruption]:
        rows = self._database.rows(
            "SELECT result FROM runs WHERE operation = ? ORDER BY rowid DESC", _INTERRUPTED
        )
        return [Interruption.model_validate_json(row["result"]) for row in rows]

    def altered(self) -> list[str]:
        """The runs whose results no longer have the hash that they were stored with."""
        with self._database.connect() as connection:
            rows = connection.execute("SELECT id, CAST(result AS BLOB), result_sha256 FROM runs")
            return [run for run, result, sha256 in rows if not _has_hash(result, sha256)]

    def all(self) -> list[Run]:
        rows = self._database.rows(
            "SELECT id, operation, started_at, finished_at FROM runs ORDER BY rowid DESC"
        )
        return [Run(**row) for row in rows]

    def audit(self, run: str) -> Audit:
        return self.result(run, "audit", Audit)

    def result(self, run: str, operation: str, of_type: type[Stored]) -> Stored:
        return of_type.model_validate_json(self._checked(run, operation))

    def result_json(self, run: str, operation: str) -> dict[str, Any]:
        return dict(json.loads(self._checked(run, operation)))

    def _checked(self, run: str, operation: str) -> bytes:
        rows = self._database.rows(
            "SELECT CAST(result AS BLOB), result_sha256 FROM runs WHERE operation = ? AND id = ?",
            operation,
            run,
        )
        noun = "audit" if operation == "audit" else f"run of '{operation}'"
        if not rows:
            known = [each.id for each in self.all() if each.operation == operation]
            raise unknown_name(noun, run, known, operation)
        result, sha256 = rows[0]
        # SQLite does not notice a changed digit, and this is what gets signed.
        if not _has_hash(result, sha256):
            raise self._database.damaged(f"{noun} {run} is not as it was stored")
        return bytes(result)

    def request(self, run: str) -> dict[str, Any]:
        rows = self._database.rows("SELECT request FROM runs WHERE id = ?", run)
        return dict(json.loads(rows[0]["request"]))

    def fields(self, operation: str, *paths: str) -> list[list[Any]]:
        """Two or more fields of each of its runs, newest first, without parsing their results."""
        marks = ", ".join("?" * len(paths))
        rows = self._database.rows(
            f"SELECT json_extract(result, {marks}) FROM runs "
            "WHERE operation = ? ORDER BY rowid DESC",
            *(f"$.{path}" for path in paths),
            operation,
        )
        return [json.loads(row[0]) for row in rows]

    def add_report(self, report: SignedReport) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO reports VALUES (?, ?, ?)",
                (report.sha256, report.run, report.model_dump_json()),
            )
            facts = {"about": report.title, "by": report.signer.short_name, "run": report.run}
            append(connection, action="signed", report_sha256=report.sha256, **facts)

    def reports(self) -> list[SignedReport]:
        rows = self._database.rows("SELECT record FROM reports ORDER BY rowid DESC")
        return [SignedReport.model_validate_json(row["record"]) for row in rows]

    def _insert(self, verb: str, run: Run, request: str, result: str) -> bool:
        with self._database.transaction() as connection:
            return insert_run(connection, run, request, result, verb)


def insert_run(
    connection: sqlite3.Connection, run: Run, request: str, result: str, verb: str = "INSERT"
) -> bool:
    sha256 = hashlib.sha256(result.encode()).hexdigest()
    row = (run.id, run.operation, run.started_at, run.finished_at, request, result, sha256)
    query = f"{verb} INTO runs {_COLUMNS} VALUES (?, ?, ?, ?, ?, ?, ?, 1)"
    if is_new := connection.execute(query, row).rowcount == 1:
        append_run(connection, run.id)
    return is_new


def _has_hash(result: bytes | None, sha256: str | None) -> bool:
    # Format 1 kept no hash.
    return sha256 is None or hashlib.sha256(result or b"").hexdigest() == sha256
