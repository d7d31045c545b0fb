"""The order that has DICOM structured reports read."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.messages import Choices, Harvest
from overread.jobs.order import Order


@dataclass(frozen=True)
class ReadReports(Order[Harvest]):
    """Answers once for each file, in order."""

    task = "overread.tasks.messages:read_reports"
    folder: Path
    files: tuple[str, ...]
    choices: Choices
