from datetime import UTC, datetime
from pathlib import Path

from overread.domain.record import Record
from overread.domain.signature import Signer


class Run(Record):
    id: str
    operation: str
    started_at: str
    finished_at: str


class Interruption(Record):
    """A job whose program was killed, or whose computer stopped, before it was recorded."""

    run: str
    operation: str
    started_at: str

    def __str__(self) -> str:
        began = f"{datetime.fromisoformat(self.started_at).astimezone():%Y-%m-%d %H:%M}"
        return f"Overread was stopped during the job '{self.operation}' that began at {began}."


class SignedReport(Record):
    run: str
    title: str
    created_at: str
    sha256: str
    exported_to: Path
    signer: Signer


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
