"""Choosing the folder that is watched for a tool."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.watching import QUIET_SECONDS, Watch
from overread.operations.fields import Argument, ToolName, UserPath
from overread.operations.operation import Context, Request, operation
from overread.store.tool_files import ToolFile

WATCH, KNOWN_FILES = "watched folder", "watched files"


class WatchFolder(Request):
    folder: Annotated[UserPath | None, Argument("FOLDER", positional=True)] = Field(
        None, description="where its results arrive; without it, the last check is shown"
    )
    tool: ToolName = Field(description="the tool's name; it is created if it is new")
    quiet_seconds: Annotated[int | None, Argument("N")] = Field(
        None,
        ge=0,
        le=3600,
        description=f"a file is read once it has not changed for this long ({QUIET_SECONDS})",
    )
    stop: bool = Field(False, description="stop watching; what was imported stays")


@operation("results watch")
def watch_folder(context: Context, request: WatchFolder) -> Watch:
    """Set, show or clear the folder from which a tool's results are imported unasked."""
    files, folder = context.workspace.tool_files, request.folder
    changes = request.model_dump(include={"folder", "quiet_seconds"}, exclude_none=True)
    if request.stop and changes:
        raise InputError("--stop takes no folder and no --quiet-seconds. Leave one of them out.")
    if not (request.stop or changes):
        with files.reading(request.tool) as file:
            return watch_of(file)
    context.workspace.require_writable()
    if folder:
        _check(context, folder, request.tool)
    with files.changing(request.tool, create=bool(folder)) as file:
        watch = watch_of(file)
        if request.stop or folder not in (None, watch.folder):
            file.drop(KNOWN_FILES)
            watch = Watch(tool=file.name)
        watch = watch.model_copy(update=changes)
        if changes and not watch.folder:
            raise InputError(f"No folder is watched for '{file.name}'. Give one.")
        file.put(WATCH, watch)
    about = f"{watch.tool}, stopped" if request.stop else ""
    context.workspace.history.add("results watch", (watch.tool,), about)
    return watch


@operation("list watches")
def list_watches(context: Context, request: Request) -> list[Watch]:
    return watches(context)


def watch_of(file: ToolFile) -> Watch:
    return file.record(WATCH, Watch) or Watch(tool=file.name)


def watches(context: Context) -> list[Watch]:
    found = []
    for tool in context.workspace.tool_files.all():
        with context.workspace.tool_files.reading(tool.name) as file:
            found.append(watch_of(file))
    return [watch for watch in found if watch.folder]


def why_unreachable(folder: Path) -> str | None:
    try:
        with os.scandir(folder):
            return None
    except OSError as error:
        return f"{folder} cannot be read as a folder ({error.strerror})"


def _check(context: Context, folder: Path, tool: str) -> None:
    if reason := why_unreachable(folder):
        raise InputError(f"{reason}. Give the folder in which the results arrive.")
    real = folder.resolve()
    if real.is_relative_to(context.workspace.folder.resolve()):
        raise InputError(f"{folder} is within Overread's own workspace. Choose another folder.")
    for other in watches(context):
        theirs = Path(os.path.realpath(other.folder or ""))
        if other.tool != tool and (real.is_relative_to(theirs) or theirs.is_relative_to(real)):
            raise InputError(
                f"'{other.tool}' watches {other.folder}, so the two tools' results would be "
                "mixed. Give each tool a folder of its own."
            )
