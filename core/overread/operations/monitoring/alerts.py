"""Alerts, and the notes with which people acknowledge and close them."""

import getpass
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, Field

from overread.domain.alerts import Alert, AlertNote, AlertStatus
from overread.domain.errors import InputError
from overread.domain.runs import now
from overread.monitor.alert_notes import with_notes
from overread.operations.fields import Argument, ToolName
from overread.operations.monitoring.subject import subject
from overread.operations.operation import Context, Request, operation
from overread.store.workspace import Workspace


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("should not be blank")
    return text.strip()


Words = Annotated[str, AfterValidator(_not_blank), Field(max_length=4000)]
Person = Annotated[
    Words | None, Argument("NAME"), Field(description="who you are (default: your login name)")
]


class NoteAlert(Request):
    alert: Annotated[str, Argument("ID", positional=True)]
    tool: ToolName
    note: Annotated[Words, Argument("TEXT")] = Field(description="what was found, or will be done")
    by: Person = None


class AlertNoted(Alert):
    def lines(self) -> Iterator[str]:
        yield f"{self.title}: {self.status} by {self.notes[-1].by}."


@operation("alert acknowledge", recorded=True)
def acknowledge_alert(context: Context, request: NoteAlert) -> AlertNoted:
    """Record that somebody is looking into an alert. It reopens a closed one."""
    return _note(context.workspace, request, "acknowledged")


@operation("alert close", recorded=True)
def close_alert(context: Context, request: NoteAlert) -> AlertNoted:
    """Close an alert, with what was found."""
    return _note(context.workspace, request, "closed")


def person(name: str | None) -> str:
    try:
        return name or getpass.getuser()
    except (OSError, KeyError) as error:
        raise InputError("Your login name is not known. Give your name with --by.") from error


def _note(workspace: Workspace, request: NoteAlert, status: AlertStatus) -> AlertNoted:
    note = AlertNote(at=now(), by=person(request.by), status=status, text=request.note)
    with workspace.tool_files.reading(request.tool) as file:
        is_dated = file.tool().holdings.first is not None or len(file.exams()) > 0
    raised = subject(workspace, request.tool).watched.alerts if is_dated else ()
    with workspace.tool_files.changing(request.tool) as file:
        standing, withdrawn = with_notes(raised, file.records("alert", Alert))
        known = {alert.id: alert for alert in (*standing, *withdrawn)}
        if not (alert := known.get(request.alert)):
            raise InputError(
                f"'{request.tool}' has no alert '{request.alert}'. `overread monitor` lists them."
            )
        noted = alert.model_copy(update={"status": status, "notes": (*alert.notes, note)})
        file.put("alert", noted, key=noted.id)
    return AlertNoted(**dict(noted))
