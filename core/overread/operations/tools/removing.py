"""Removing a tool with all that is kept for it."""

from collections.abc import Iterator

from overread.domain.alerts import Alert
from overread.domain.errors import ApprovalRequired
from overread.domain.record import Record
from overread.domain.results import Labels
from overread.domain.wording import count, join
from overread.operations.operation import Context, Request, operation
from overread.operations.tools.fields import NamedTool

WHAT_STAYS = "Past runs and signed reports are kept."


class RemoveTool(Request):
    name: NamedTool


class ToolRemoved(Record):
    removed: str
    results: int
    labels: int
    events: int
    notes: int
    weights: bool

    @property
    def losses(self) -> str:
        numbers = (self.results, self.labels, self.events, self.notes)
        nouns = ("result", "label", "event", "alert note")
        counted = [count(*each) for each in zip(numbers, nouns, strict=True) if each[0]]
        return join(["its profile and history", *counted, *["its weights"] * self.weights])

    def lines(self) -> Iterator[str]:
        yield f"Removed '{self.removed}': {self.losses}. {WHAT_STAYS}"


@operation("tool remove", recorded=True)
def remove_tool(context: Context, request: RemoveTool) -> ToolRemoved:
    """Remove a tool with its results, labels, notes and weights. Runs and reports are kept."""
    going = describe_removal.function(context, request)
    # Asked here and not at the door, so that the question can say what would go.
    if not context.approved:
        raise ApprovalRequired(
            f"Your approval is needed for removing the tool '{request.name}', which deletes "
            f"{going.losses}. {WHAT_STAYS} Add --yes to give it."
        )
    context.workspace.tools.remove_whole(request.name)
    return going


@operation("tool removal")
def describe_removal(context: Context, request: RemoveTool) -> ToolRemoved:
    """What removing a tool would delete."""
    with context.workspace.tool_files.reading(request.name) as file:
        tool = file.tool()
        return ToolRemoved(
            removed=tool.name,
            results=tool.holdings.results,
            labels=len(file.table("labels", Labels)),
            events=len(tool.events),
            notes=sum(len(alert.notes) for alert in file.records("alert", Alert)),
            weights=tool.has_model,
        )
