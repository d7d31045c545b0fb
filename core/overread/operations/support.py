"""A bundle for whoever maintains Overread. It is built of numbers and the program's own words."""

import io
import platform
import sqlite3
from collections import Counter
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from overread.domain.errors import InputError, InternalError, WorkerCrashed
from overread.domain.faults import trail
from overread.domain.record import Record
from overread.domain.runs import now
from overread.domain.version import __version__
from overread.jobs.self_test_orders import ListCapabilities
from overread.language.availability import missing_runtime
from overread.operations.assistant import assistant_status
from overread.operations.operation import Context, operation
from overread.operations.zip_destination import WriteZip
from overread.store.files import write_whole
from overread.store.health import ProblemKind, find_problems, free_bytes
from overread.store.inventory import Inventory, inventory
from overread.store.migrations import format_version

SUPPORT_NOTE = (
    "A support bundle holds no patient data: no images, header values, labels, names or paths. "
    "Overread sends it nowhere; you can read it before you pass it on."
)
_CONTENTS = {
    "versions.json": "the versions of Overread, Python, the system and the installed packages",
    "doctor.json": "devices, decoders, free space, the kinds of problem found, and record counts",
    "log.jsonl": "which jobs ran, when and for how long, and where in the code any failed",
}


class _Versions(Record):
    overread: str
    python: str
    sqlite: str
    system: str
    packages: dict[str, str]


class _Checks(Record):
    created_at: str
    devices: tuple[str, ...] = ()
    decoders: dict[str, bool] | None = None
    worker_fault: tuple[str, ...] = ()
    language_runtime: bool
    language_model: bool
    free_bytes: int
    problems: dict[ProblemKind, int]
    format: int | None
    counts: Inventory | None


class BundledFile(Record):
    file: str
    holds: str


class SupportBundle(Record):
    out: Path
    contents: tuple[BundledFile, ...]

    def lines(self) -> Iterator[str]:
        yield f"Support bundle: {self.out}"
        yield from (f"  {each.file}: {each.holds}" for each in self.contents)
        yield SUPPORT_NOTE


@operation("support", despite_damage=True)
def support(context: Context, request: WriteZip) -> SupportBundle:
    """Write versions, checks, counts and the log to one file, without patient data."""
    request.check(context)
    context.job.report("Checking this computer")
    entries = context.workspace.log.entries()
    texts = {
        "versions.json": _versions().model_dump_json(indent=1),
        "doctor.json": _checks(context).model_dump_json(indent=1),
        "log.jsonl": "".join(f"{at.model_dump_json(exclude_defaults=True)}\n" for at in entries),
    }
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name in _CONTENTS:
            archive.writestr(name, texts[name])
    write_whole(request.out, buffer.getvalue())
    contents = (BundledFile(file=name, holds=holds) for name, holds in _CONTENTS.items())
    return SupportBundle(out=request.out, contents=tuple(contents))


def _versions() -> _Versions:
    packages = {each.name: each.version for each in metadata.distributions() if each.name}
    return _Versions(
        overread=__version__,
        python=platform.python_version(),
        sqlite=sqlite3.sqlite_version,
        system=platform.platform(),
        packages=dict(sorted(packages.items())),
    )


def _checks(context: Context) -> _Checks:
    workspace = context.workspace
    problems = Counter(problem.kind for problem in find_problems(workspace))
    readable = "database" not in problems
    checks = _Checks(
        created_at=now(),
        language_runtime=missing_runtime() is None,
        language_model=assistant_status(context.engine.assistant).unavailable is None,
        free_bytes=free_bytes(workspace),
        problems=problems,
        format=format_version(workspace.database) if readable else None,
        counts=inventory(workspace.database) if readable else None,
    )
    try:
        found = context.workers.ask(ListCapabilities(), context.job)
    except (InputError, InternalError, WorkerCrashed) as error:
        # A broken installation is when a bundle is most wanted.
        return checks.model_copy(update={"worker_fault": trail(error)})
    return checks.model_copy(update={"devices": found.devices, "decoders": found.decoders})
