"""Storing a decision about a tool together with all that it changes."""

from collections.abc import Callable
from dataclasses import dataclass

from overread.domain.candidates import Decision
from overread.domain.inventory import Event
from overread.domain.runs import Run
from overread.domain.tools import ModelVersion
from overread.store.runs import insert_run
from overread.store.tool_files import ToolFile
from overread.store.tools import insert_version
from overread.store.workspace import Workspace


@dataclass(frozen=True)
class Ruling:
    decision: Decision
    event: Event
    version: ModelVersion | None
    """To be added to the tool."""


def store_ruling(
    workspace: Workspace, run: Run, request_json: str, decide: Callable[[], Ruling]
) -> Decision:
    """All of it is stored, or none. Nobody else can write while `decide` reads."""
    with workspace.database.transaction() as connection:
        ruling = decide()
        tool = ruling.decision.tool
        if ruling.version:
            insert_version(connection, ruling.version)
        ToolFile(workspace.database, connection, tool).put("event", ruling.event, ruling.event.id)
        connection.execute("UPDATE tools SET revision = revision + 1 WHERE name = ?", (tool,))
        insert_run(connection, run, request_json, ruling.decision.model_dump_json())
    return ruling.decision
