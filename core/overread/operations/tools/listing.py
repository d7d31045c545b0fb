"""The inventory as a list, and as a table for the governance register."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.record import Record
from overread.domain.register import FIELD_TITLES, NOT_RECORDED, Entry, results_text, value_text
from overread.operations.candidates.standing import repair_summaries
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.tools.showing import entry_of
from overread.store.files import check_destination, write_whole
from overread.tables.writing import rows_csv

_COLUMNS = ("tool", *FIELD_TITLES, "review_overdue", "results", "first_study", "last_study")


class ListTools(Request):
    csv: Annotated[UserPath | None, Argument("X.csv")] = Field(
        None, description="also write the register to this file"
    )


class ToolList(Record):
    tools: tuple[Entry, ...]
    csv: Path | None

    def lines(self) -> Iterator[str]:
        for tool in self.tools:
            maker = " ".join(filter(None, (tool.vendor, tool.version)))
            yield f"{tool.name}{f' ({maker})' if maker else ''}: {results_text(tool.holdings)}"
            owner, review = tool.owner or NOT_RECORDED, tool.review_text or NOT_RECORDED
            yield f"  Owner: {owner}. Next review: {review}."
        if not self.tools:
            yield "There are no tools yet. Add one with `overread tool add`."
        if self.csv:
            yield f"Register: {self.csv}"


@operation("tool list")
def list_tools(context: Context, request: ListTools) -> ToolList:
    """List the tools, with their owners and any review that is overdue."""
    workspace = context.workspace
    candidates = {at.candidate for at in repair_summaries(workspace) if at.holds_name}
    tools = tuple(
        entry_of(workspace, tool)
        for tool in workspace.tool_files.all()
        if tool.holdings.results or tool.name not in candidates
    )
    if request.csv:
        check_destination(request.csv, ".csv")
        write_whole(request.csv, _register(tools))
    return ToolList(tools=tools, csv=request.csv)


def _register(tools: Sequence[Entry]) -> bytes:
    rows = []
    for tool in tools:
        held = tool.holdings
        values = dict(tool) | {
            "tool": tool.name,
            "findings": "; ".join(f"{at} ({tool.threshold_text(at)})" for at in tool.findings),
            "results": held.results,
            "first_study": held.first,
            "last_study": held.last,
        }
        rows.append([value_text(values[column]) for column in _COLUMNS])
    return rows_csv(_COLUMNS, rows)
