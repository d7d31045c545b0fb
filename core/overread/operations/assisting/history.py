"""The turns of a conversation. Each is a stored run, and holds the memory that it left."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from overread.domain.conversation import Memory, Turn
from overread.domain.record import Record
from overread.domain.runs import now
from overread.operations.assisting.requests import ASK, Conversation
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation
from overread.store.workspace import Workspace

_LONGEST_WAIT = timedelta(hours=1)


class ShowHistory(Request):
    conversation: Conversation = "main"
    limit: Annotated[int, Argument("N")] = Field(20, ge=1, description="the last so many turns")


class History(Record):
    turns: tuple[Turn, ...]
    """From the oldest."""

    def lines(self) -> Iterator[str]:
        for turn in self.turns:
            yield f"\n{turn.run}> {turn.text}"
            yield from turn.lines()


@operation("assistant history")
def show_history(context: Context, request: ShowHistory) -> History:
    """Show what was asked of the assistant, what it ran and what it answered."""
    return History(turns=_last(context.workspace, request.conversation, request.limit)[::-1])


def memory_of(workspace: Workspace, conversation: str, *, afresh: bool) -> Memory:
    if afresh or not (turns := _last(workspace, conversation, 1)):
        return Memory()
    memory = turns[0].memory
    # A "yes" on another day must not approve what its writer has forgotten, or never saw.
    waited = datetime.fromisoformat(now()) - datetime.fromisoformat(turns[0].at)
    return memory.without_tasks() if waited > _LONGEST_WAIT else memory


def _last(workspace: Workspace, conversation: str, most: int) -> tuple[Turn, ...]:
    own = [
        run for run, of in workspace.runs.fields(ASK, "run", "conversation") if of == conversation
    ]
    return tuple(workspace.runs.result(run, ASK, Turn) for run in own[:most])
