import json
from typing import Any

from overread.domain.audit import Audit
from overread.domain.runs import Run, SignedReport
from overread.store.database import Database
from overread.store.names import unknown_name


class Runs:
    """What was done, and the reports signed from it. Rows are added and never changed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run: Run, request_json: str, result_json: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)",
                (run.id, run.operation, run.started_at, run.finished_at, request_json, result_json),
            )

    def all(self) -> list[Run]:
        rows = self._database.rows(
            "SELECT id, operation, started_at, finished_at FROM runs ORDER BY rowid DESC"
        )
        return [Run(**row) for row in rows]

    def audit(self, run: str) -> Audit:
        rows = self._database.rows(
            "SELECT result FROM runs WHERE operation = 'audit' AND id = ?", run
        )
        if not rows:
            known = [each.id for each in self.all() if each.operation == "audit"]
            raise unknown_name("audit", run, known, "audit")
        return Audit.model_validate_json(rows[0]["result"])

    def audit_fields(self, *paths: str) -> list[list[Any]]:
        """Two or more fields of every audit, newest first, without parsing its many results."""
        marks = ", ".join("?" * len(paths))
        rows = self._database.rows(
            f"SELECT json_extract(result, {marks}) FROM runs "
            "WHERE operation = 'audit' ORDER BY rowid DESC",
            *(f"$.{path}" for path in paths),
        )
        return [json.loads(row[0]) for row in rows]

    def add_report(self, report: SignedReport) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO reports VALUES (?, ?, ?)",
                (report.sha256, report.run, report.model_dump_json()),
            )

    def reports(self) -> list[SignedReport]:
        rows = self._database.rows("SELECT record FROM reports ORDER BY rowid DESC")
        return [SignedReport.model_validate_json(row["record"]) for row in rows]
