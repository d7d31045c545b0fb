"""Folders for checkpoints, in which a stopped job waits to be run again."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from filelock import FileLock, Timeout
from pydantic import Field, ValidationError
from pydantic_core import to_json

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.sections import Section, section_lines
from overread.domain.version import __version__
from overread.domain.wording import local_time
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation
from overread.store.files import write_whole
from overread.store.workspace import Workspace

MOST_KEPT = 5
_JOB_FILE = "job.json"
_ID = re.compile("[0-9a-f]{12}")


class UnfinishedJob(Record):
    id: str
    operation: str
    name: str
    """Of the model that it was to make."""
    when: str
    """When it was last started."""
    request: dict[str, Any]
    """The operation goes on from its last checkpoint if it is given this again."""
    running: bool = False


class ListUnfinished(Request):
    pass


class Unfinished(Record):
    jobs: tuple[UnfinishedJob, ...]
    """Newest first."""

    def lines(self) -> Iterator[str]:
        if not self.jobs:
            yield "No training or repair is unfinished."
        rows = [
            (at.id, at.operation, at.name, local_time(at.when), "running" * at.running or "stopped")
            for at in self.jobs
        ]
        header = ("Id", "Job", "Name", "Started", "State")
        caption = "Run the same command again to go on, or `overread unfinished discard ID`."
        yield from section_lines(Section("Unfinished jobs", header, (1,) * 5, rows, caption))


class DiscardUnfinished(Request):
    id: Annotated[str, Argument("ID", positional=True)] = Field(
        description="as `unfinished list` gives it"
    )

    def needs_approval(self) -> str:
        return "discarding the progress of an unfinished job"


class Discarded(Record):
    discarded: str


@operation("unfinished list")
def list_unfinished(context: Context, request: ListUnfinished) -> Unfinished:
    """List the training and repair jobs that were stopped, and can be resumed."""
    return Unfinished(jobs=_jobs(context.workspace))


@operation("unfinished discard", asking_approves=True)
def discard_unfinished(context: Context, request: DiscardUnfinished) -> Discarded:
    """Delete the checkpoints of a stopped training or repair job."""
    folder = _home(context.workspace) / request.id
    if not (_ID.fullmatch(request.id) and folder.is_dir()):
        raise InputError(
            f"No unfinished job has the id '{request.id}'. `overread unfinished list` names them."
        )
    context.workspace.require_writable()
    _discard(folder)
    return Discarded(discarded=request.id)


@contextmanager
def resumable(context: Context, *lesson_parts: object) -> Iterator[Path]:
    """The parts are all that the checkpoints depend on: records and plain values."""
    parts = [__version__, context.operation.name, *lesson_parts]
    folder = _home(context.workspace) / hashlib.sha256(to_json(parts)).hexdigest()[:12]
    request = context.request.model_dump(mode="json")
    job = UnfinishedJob(
        id=folder.name,
        operation=context.operation.name,
        name=request.get("name", ""),
        when=context.started_at,
        request=request,
    )
    # A listing holds the lock for a moment.
    with _held(folder, seconds_to_wait=0.5):
        write_whole(folder / _JOB_FILE, job.model_dump_json().encode())
        _discard_oldest(folder)
        try:
            yield folder
        except InputError:
            if [at.name for at in folder.iterdir()] == [_JOB_FILE]:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        shutil.rmtree(folder, ignore_errors=True)
    # The name is taken now, so earlier tries with other settings can never go on.
    for other in _jobs(context.workspace):
        if other.name == job.name:
            with suppress(InputError):
                _discard(folder.with_name(other.id))


def _home(workspace: Workspace) -> Path:
    return workspace.folder / "cache" / "unfinished"


@contextmanager
def _held(folder: Path, seconds_to_wait: float = 0) -> Iterator[None]:
    """The system frees the lock when its process ends, however it ends."""
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=seconds_to_wait)
    except Timeout as error:
        raise InputError(
            "This very job is running now, in the window or in another command. Wait for it, or "
            "cancel it there."
        ) from error
    try:
        yield
    finally:
        lock.release()
        if not folder.exists():
            with suppress(OSError):
                Path(lock.lock_file).unlink()


def _is_running(folder: Path) -> bool:
    try:
        with _held(folder):
            return False
    except InputError:
        return True
    except OSError:
        return False  # Nothing runs in a workspace that cannot be written to.


def _discard(folder: Path) -> None:
    with _held(folder):
        shutil.rmtree(folder, ignore_errors=True)


def _discard_oldest(own: Path) -> None:
    others = [at for at in own.parent.iterdir() if _ID.fullmatch(at.name) and at != own]
    # Another job may end meanwhile, and one that is running keeps its folder.
    with suppress(FileNotFoundError):
        others.sort(key=lambda folder: folder.stat().st_mtime_ns, reverse=True)
        for folder in others[MOST_KEPT - 1 :]:
            with suppress(InputError):
                _discard(folder)


def _jobs(workspace: Workspace) -> tuple[UnfinishedJob, ...]:
    jobs = []
    for path in _home(workspace).glob(f"*/{_JOB_FILE}"):
        with suppress(OSError, ValidationError):
            job = UnfinishedJob.model_validate_json(path.read_bytes())
            jobs.append(job.model_copy(update={"running": _is_running(path.parent)}))
    return tuple(sorted(jobs, key=lambda job: job.when, reverse=True))
