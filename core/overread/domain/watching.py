"""A folder from which a tool's results are imported unasked, and how its last check went."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from overread.domain.imports import Counts
from overread.domain.record import Record
from overread.domain.wording import count, local_time

QUIET_SECONDS = 30
CONFIRM = (
    "If that is right, run `overread results sync --confirm`. If not, use `overread results "
    "import` once, with --map."
)
_LISTED = 10


class Problem(Record):
    kind: Literal["unreachable", "emptied", "unconfirmed", "unusable", "partly"]
    file: str = ""
    """Empty for the folder, or for all its new messages together."""
    reason: str

    @property
    def text(self) -> str:
        is_named = "." in self.file and self.file in self.reason.split()
        return f"{self.file}: {self.reason}" if self.file and not is_named else self.reason


class Check(Counts):
    at: str
    files: int = 0
    """How many gave results."""
    waiting: tuple[str, ...] = ()
    """Still being written."""
    skipped: tuple[str, ...] = ()
    """New files that hold no results, such as PDFs and acknowledgements."""
    problems: tuple[Problem, ...] = ()
    earlier: tuple[Problem, ...] = ()
    """What earlier checks refused of files that have not changed since."""
    warnings: tuple[str, ...] = ()
    set_aside: int = 0

    @property
    def troubles(self) -> tuple[Problem, ...]:
        return (*self.problems, *self.earlier)

    def headline(self) -> str:
        if self.files:
            return f"{count(self.files, 'file')} read: {self.summary()}."
        return "Nothing was imported." if self.problems or self.waiting else "No new results."

    def remarks(self) -> Iterator[str]:
        if self.waiting:
            yield f"Still being written, and left for later: {_some(self.waiting)}."
        if self.skipped:
            yield f"Not results, and skipped: {_some(self.skipped)}."
        if self.set_aside:
            yield f"Set aside, and not tried again until changed: {count(self.set_aside, 'file')}."
        yield from self.warnings


class Watch(Record):
    tool: str
    folder: Path | None = None
    quiet_seconds: int = QUIET_SECONDS
    last_check: Check | None = None
    last_results_at: str | None = None
    """When the folder last gave a result that was new."""

    def lines(self) -> Iterator[str]:
        if self.folder is None:
            yield f"No folder is watched for '{self.tool}'."
            return
        yield f"'{self.tool}' watches {self.folder}"
        if (check := self.last_check) is None:
            yield "  It has not been checked yet. Run `overread results sync`."
            return
        yield f"  {local_time(check.at)}: {check.headline()}"
        if self.last_results_at and not check.changed_rows:
            yield f"  The last new results came {local_time(self.last_results_at)}."
        for title, problems in (("Problem", check.problems), ("Earlier", check.earlier)):
            yield from (f"  {title}: {problem.text}" for problem in problems[:_LISTED])
            if len(problems) > _LISTED:
                yield f"  And {len(problems) - _LISTED:,} more; see --json."
        yield from (f"  Note: {remark}" for remark in check.remarks())


class Synced(Record):
    tools: tuple[Watch, ...]
    complaint: str | None
    """Set if results may be missing, so that somebody must look."""

    def lines(self) -> Iterator[str]:
        return (line for watch in self.tools for line in watch.lines())


def _some(files: tuple[str, ...]) -> str:
    return ", ".join(files[:3]) + (f" and {len(files) - 3:,} more" if files[3:] else "")
