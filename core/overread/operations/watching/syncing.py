"""Checking the watched folders. It never asks, so a scheduler can run it."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.imports import Counts
from overread.domain.runs import now
from overread.domain.watching import Check, Problem, Synced, Watch
from overread.domain.wording import count
from overread.operations.fields import ToolName
from overread.operations.operation import Context, Request, operation
from overread.operations.watching.arrivals import Arrivals, KnownFiles, find_arrivals
from overread.operations.watching.folders import (
    KNOWN_FILES,
    WATCH,
    watch_of,
    watches,
    why_unreachable,
)
from overread.operations.watching.intake import Intake

_MOST_NAMED = 1000
_MISSING = "Check that the disk or the network share is connected."


class SyncFolders(Request):
    tool: ToolName | None = Field(
        None, description="only this tool (default: every tool with a watched folder)"
    )
    confirm: bool = Field(False, description="accept the guessed columns and findings")
    set_aside: bool = Field(
        False, description="stop reporting the files that the last check could not use"
    )
    again: bool = Field(False, description="also read the files that were read or set aside")


@operation("results sync")
def sync_folders(context: Context, request: SyncFolders) -> Synced:
    """Import what is new or changed in the watched folders. Exits with 2 if some was left out."""
    context.workspace.require_writable()
    if request.tool:
        with context.workspace.tool_files.reading(request.tool) as file:
            chosen = [watch_of(file)]
    else:
        chosen = watches(context)
    checked = tuple(_sync(context, at, at.folder, request) for at in chosen if at.folder)
    if not checked:
        raise InputError(
            "No folder is watched" + f" for '{request.tool}'" * bool(request.tool) + ". Choose "
            "one with `overread results watch FOLDER --tool TOOL`."
        )
    return Synced(tools=checked, complaint=_complaint(checked))


def _sync(context: Context, watch: Watch, folder: Path, request: SyncFolders) -> Watch:
    with context.workspace.tool_files.reading(watch.tool) as file:
        stored = file.record(KNOWN_FILES, KnownFiles) or KnownFiles()
    known = KnownFiles(waiting=stored.waiting) if request.again else stored
    last = watch.last_check or Check(at=now())
    partly = [at for at in last.troubles if at.kind == "partly" and not request.set_aside]
    arrivals = Arrivals(folder)
    kind: Literal["unreachable", "emptied"] = "unreachable"
    if not (fault := why_unreachable(folder)):
        if request.set_aside:
            known = _setting_aside(context, folder, known, last)
        arrivals = find_arrivals(context, folder, known, watch.quiet_seconds)
        # A share that is not mounted looks just like this.
        if not arrivals.stamps and known.read and not request.set_aside:
            fault = f"{folder} is empty, though it held {count(len(known.read), 'file')}"
            kind = "emptied"
    if fault:
        problem = Problem(kind=kind, reason=f"{fault}. {_MISSING}")
        check, known = Check(at=now(), problems=(problem,), earlier=tuple(partly)), stored
    else:
        intake = Intake(context, watch.tool, arrivals, request.confirm)
        intake.take_all()
        known = _known_after(known, intake)
        check = _check(intake, known, partly)
    news = {"last_check": check} | ({"last_results_at": check.at} if check.changed_rows else {})
    with context.workspace.tool_files.changing(watch.tool) as file:
        # Somebody may have chosen another folder meanwhile.
        if (current := watch_of(file)).folder == folder:
            file.put(WATCH, current.model_copy(update=news))
            if known != stored:
                file.put(KNOWN_FILES, known)
    if check.changed_rows or known.set_aside != stored.set_aside:
        about = f"{watch.tool}, {check.summary()}" + ", files set aside" * request.set_aside
        context.workspace.history.add("results sync", (watch.tool,), about)
    return watch.model_copy(update=news)


def _setting_aside(context: Context, folder: Path, known: KnownFiles, last: Check) -> KnownFiles:
    stamps = find_arrivals(context, folder, known, 0).stamps
    names = {at.file for at in last.problems if at.kind != "partly"} & stamps.keys()
    return known.model_copy(
        update={"set_aside": known.set_aside | {name: stamps[name] for name in names}}
    )


def _known_after(known: KnownFiles, intake: Intake) -> KnownFiles:
    stamps = intake.arrivals.stamps
    read = {name: stamp for name, stamp in known.read.items() if stamps.get(name) == stamp}
    return KnownFiles(
        read=read | {name: stamps[name] for name in (*intake.used, *intake.skipped)},
        set_aside={name: at for name, at in known.set_aside.items() if stamps.get(name) == at},
        waiting=intake.arrivals.waiting,
    )


def _check(intake: Intake, known: KnownFiles, partly: list[Problem]) -> Check:
    imports, arrivals = intake.imports, intake.arrivals
    is_empty = not arrivals.stamps
    warnings = [note for each in imports for note in each.warnings]
    return Check(
        **{name: sum(getattr(each, name) for each in imports) for name in Counts.model_fields},
        at=now(),
        files=len(intake.used),
        waiting=tuple(arrivals.waiting)[:_MOST_NAMED],
        skipped=tuple(intake.skipped[:_MOST_NAMED]),
        problems=(*arrivals.problems, *intake.problems),
        earlier=tuple(at for at in partly if at.file not in arrivals.fresh),
        warnings=("The folder is empty.",) if is_empty else tuple(dict.fromkeys(warnings)),
        set_aside=len(known.set_aside),
    )


def _complaint(checked: tuple[Watch, ...]) -> str | None:
    found = [(at.tool, each) for at in checked if at.last_check for each in at.last_check.problems]
    if not found:
        return None
    tool, first = found[0]
    more = f" There are {len(found):,} problems in all." * bool(found[1:])
    return f"The watched folder of '{tool}' needs attention. {first.text.rstrip('.')}.{more}"
