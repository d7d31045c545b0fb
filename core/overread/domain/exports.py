"""The files of an exported model, and the change record that goes with a repaired one."""

from typing import Literal

from overread.domain.candidates import Candidate
from overread.domain.record import Record

MARK_KEY = "not_for_clinical_use"
"""On the card, and among an ONNX file's metadata, of a model that nobody stands behind."""


class ExportedFile(Record):
    name: str
    """Within the folder."""
    kind: Literal["weights", "card", "change_record"]
    description: str
    sha256: str


class ChangeRecord(Record):
    """A repair and its standing at one moment. It is written as JSON, and set as a PDF."""

    format: int = 1
    written_at: str
    candidate: Candidate
    command: str
    """That repeats the repair."""
    mark: str | None = None
    files: tuple[ExportedFile, ...] = ()
    """Those that were exported with it."""
