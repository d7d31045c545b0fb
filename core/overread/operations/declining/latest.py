"""The stored tests for decline."""

from overread.domain.decline import Decline
from overread.operations.declining.labelling import ListLabels
from overread.operations.operation import Context, operation
from overread.store.workspace import Workspace

_RUNS_OFFERED = 30


def latest_decline(workspace: Workspace, tool: str) -> Decline | None:
    return next(iter(_declines(workspace, tool, 1)), None)


@operation("earlier declines")
def earlier_declines(context: Context, request: ListLabels) -> list[Decline]:
    """A tool's tests for decline, newest first."""
    return _declines(context.workspace, request.tool, _RUNS_OFFERED)


def _declines(workspace: Workspace, tool: str, most: int) -> list[Decline]:
    with workspace.tool_files.reading(tool) as file:
        return file.records("decline", Decline)[::-1][:most]
