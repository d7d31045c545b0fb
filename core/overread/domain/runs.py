from datetime import UTC, datetime
from pathlib import Path

from overread.domain.record import Record
from overread.domain.signature import Signer


class Run(Record):
    id: str
    operation: str
    started_at: str
    finished_at: str


class SignedReport(Record):
    run: str
    title: str
    created_at: str
    sha256: str
    exported_to: Path
    signer: Signer


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
