"""The log of what happened around a tool, which is drawn on its charts."""

import secrets
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.inventory import Event, EventKind
from overread.operations.fields import Argument, ToolName
from overread.operations.operation import Context, Request, operation
from overread.operations.tools.fields import IsoDate, Line
from overread.operations.tools.showing import event_text


class AddEvent(Request):
    tool: ToolName
    date: Annotated[IsoDate, Argument("YYYY-MM-DD")] = Field(description="when it took effect")
    kind: EventKind = Field("other", description="what sort of event (default: other)")
    text: Line = Field(description="what happened, in one line that names no patient")


class RemoveEvent(Request):
    id: Annotated[str, Argument("ID", positional=True)] = Field(
        description="as `overread tool show` lists it"
    )
    tool: ToolName


class EventLogged(Event):
    tool: str

    def lines(self) -> Iterator[str]:
        yield f"Logged for '{self.tool}': {event_text(self)}"


class EventRemoved(EventLogged):
    def lines(self) -> Iterator[str]:
        yield f"Removed from the log of '{self.tool}': {event_text(self)}"


@operation("event add", recorded=True)
def add_event(context: Context, request: AddEvent) -> EventLogged:
    """Log an upgrade, a new scanner or a change of protocol, to be drawn on the tool's charts."""
    if not request.text:
        raise InputError("The event has no text. Say in a few words what happened.")
    what = (request.date, request.kind, request.text)
    with context.workspace.tool_files.changing(request.tool) as file:
        # A script that is run twice logs the event once.
        same = (at.id for at in file.records("event", Event) if (at.date, at.kind, at.text) == what)
        key = next(same, f"e{secrets.token_hex(3)}")
        event = Event(id=key, date=request.date, kind=request.kind, text=request.text)
        file.put("event", event, key=key)
    return EventLogged(**dict(event), tool=request.tool)


@operation("event remove", recorded=True)
def remove_event(context: Context, request: RemoveEvent) -> EventRemoved:
    """Take an event out of a tool's log."""
    with context.workspace.tool_files.changing(request.tool) as file:
        if (event := file.record("event", Event, request.id)) is None:
            raise InputError(
                f"'{request.tool}' has no event '{request.id}'. `overread tool show` lists its "
                "events, each with its id in brackets."
            )
        file.drop("event", event.id)
    return EventRemoved(**dict(event), tool=request.tool)
