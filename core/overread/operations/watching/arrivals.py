"""Which files of a watched folder are new or changed, and which are still being written."""

import time
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from overread.domain.record import Record
from overread.domain.watching import Problem
from overread.operations.file_list import list_files
from overread.operations.operation import Context

_UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".writing")
_LITTER = ("thumbs.db", "desktop.ini")
_LONGEST_WAIT_SECONDS = 2 * 24 * 3600


class Wait(Record):
    stamp: str
    stamp_since: float
    since: float


class KnownFiles(Record):
    """By name, with the stamp that each had."""

    read: dict[str, str] = {}  # noqa: RUF012
    set_aside: dict[str, str] = {}  # noqa: RUF012
    waiting: dict[str, Wait] = {}  # noqa: RUF012


@dataclass
class Arrivals:
    folder: Path
    stamps: dict[str, str] = field(default_factory=dict)
    """Of every file, and of every member of a zip archive."""
    fresh: list[str] = field(default_factory=list)
    """Oldest first."""
    waiting: dict[str, Wait] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def has_changed(self, name: str) -> bool:
        """If so, it is left for later: what was read of it may be only a part."""
        if is_changed := _look(self.folder, name)[0] != self.stamps[name]:
            self.waiting[name] = Wait(stamp="", stamp_since=time.time(), since=time.time())
        return is_changed


def find_arrivals(context: Context, folder: Path, known: KnownFiles, quiet: int) -> Arrivals:
    listed, found = list_files(context, folder), Arrivals(folder)
    faults = {each.file: each.reason for each in listed.refused}
    written: dict[str, float] = {}
    for name in (*listed.files, *faults):
        context.job.report("Looking for new files")
        path = PurePosixPath(name.lower())
        if name != "." and (path.name.startswith((".", "~$")) or path.name in _LITTER):
            continue
        stamp, modified, touched = _look(folder, name)
        found.stamps[name] = stamp
        if stamp and stamp in (known.read.get(name), known.set_aside.get(name)):
            continue
        now, before = time.time(), known.waiting.get(name)
        wait = Wait(
            stamp=stamp,
            stamp_since=before.stamp_since if before and before.stamp == stamp else now,
            since=before.since if before else now,
        )
        # The second measure is for a file server whose clock runs ahead of this one.
        if path.suffix in _UNFINISHED or max(now - touched, now - wait.stamp_since) < quiet:
            found.waiting[name] = wait
            if now - wait.since > _LONGEST_WAIT_SECONDS:
                faults[name] = "it has been unfinished for over two days"
                found.problems.append(Problem(kind="unusable", file=name, reason=faults[name]))
        elif name in faults:
            found.problems.append(Problem(kind="unusable", file=name, reason=faults[name]))
        else:
            written[name] = modified
    found.fresh = sorted(written, key=lambda name: (written[name], name))
    return found


def _look(folder: Path, name: str) -> tuple[str, float, float]:
    """The stamp, when the content was written, and when the file was last touched."""
    path = folder / name
    try:
        # A member of an archive goes by the archive.
        status = next((at for at in (path, *path.parents) if at.is_file()), path).stat()
    except OSError:
        return "", 0, 0
    # A copy can bear the original's time, which the time of its last change gives away.
    touched = max(status.st_mtime, status.st_ctime)
    return f"{status.st_size} {status.st_mtime_ns}", status.st_mtime, touched
