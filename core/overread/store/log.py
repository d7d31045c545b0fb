"""The workspace's log. An entry has no field for a message, a name or a path."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from overread.domain.faults import trail
from overread.domain.record import Record
from overread.domain.runs import now
from overread.domain.version import __version__

Event = Literal[
    "started",
    "finished",
    "cancelled",
    "failed",
    "interrupted",
    "restored",
    "cache rebuilt",
    "not cleared up",
]
_FILE_BYTES = 500_000
_OLDER_FILES = 3
_WAIT_SECONDS = 1


class Entry(Record):
    at: str = Field(pattern=r"^[\d-]{10}T[\d:]{8}\+00:00$")
    version: str = Field(pattern=r"^\d[\w.+]*$")
    event: Event
    operation: str | None = Field(None, pattern="^[a-z][a-z -]*$")
    run: str | None = Field(None, pattern=r"^\d{8}-[0-9a-f]{6}$")
    seconds: float | None = None
    trail: tuple[Annotated[str, Field(pattern=r"^[\w.:<>]+$")], ...] = ()


class Log:
    """One JSON object a line. Logging's own rotating handler cannot be shared by processes."""

    def __init__(self, folder: Path, file_bytes: int = _FILE_BYTES) -> None:
        self._folder = folder
        self._file_bytes = file_bytes
        older = (f"overread.{age}.log" for age in range(_OLDER_FILES, 0, -1))
        self._oldest_first = [folder / name for name in (*older, "overread.log")]

    def write(
        self,
        event: Event,
        operation: str | None = None,
        run: str | None = None,
        seconds: float | None = None,
        error: BaseException | None = None,
    ) -> None:
        # A job must not fail for want of its log. `doctor` tells of a full or read-only disk.
        with suppress(OSError, ValidationError):
            entry = Entry(
                at=now(),
                version=__version__,
                event=event,
                operation=operation,
                run=run,
                seconds=None if seconds is None else round(seconds, 1),
                trail=trail(error) if error else (),
            )
            self._append(entry.model_dump_json(exclude_defaults=True))

    def entries(self) -> list[Entry]:
        """Oldest first. A line that is not an entry, as after damage to the disk, is left out."""
        entries = []
        for path in self._oldest_first:
            with suppress(OSError):
                for line in path.read_bytes().splitlines():
                    with suppress(ValidationError):
                        entries.append(Entry.model_validate_json(line))
        return entries

    def _append(self, line: str) -> None:
        newest = self._oldest_first[-1]
        self._folder.mkdir(exist_ok=True)
        with FileLock(self._folder / "log.lock", timeout=_WAIT_SECONDS):
            if newest.exists() and newest.stat().st_size >= self._file_bytes:
                for older, newer in pairwise(self._oldest_first):
                    if newer.exists():
                        newer.replace(older)
            with newest.open("a", encoding="utf-8") as stream:
                stream.write(f"{line}\n")
