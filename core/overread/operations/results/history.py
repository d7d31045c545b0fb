"""What has been imported for a tool, and taking the latest import back."""

from collections.abc import Iterator

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.imports import PastImport
from overread.domain.record import Record
from overread.domain.runs import now
from overread.domain.wording import count, local_time
from overread.feeds.merging import undone
from overread.operations.fields import ToolName
from overread.operations.operation import Context, Request, operation
from overread.operations.results import ledger


class ShowHistory(Request):
    tool: ToolName


class UndoImport(Request):
    tool: ToolName
    number: int | None = Field(None, description="refuse unless this is the latest import's number")

    def needs_approval(self) -> str:
        return f"taking back the latest import for '{self.tool}'"


class History(Record):
    tool: str
    imports: tuple[PastImport, ...]
    """Newest first."""

    def lines(self) -> Iterator[str]:
        for at in self.imports:
            outcome = f"{at.summary(at.kind)}; {count(at.refused_rows, 'row')} refused"
            undone = f". Undone {local_time(at.undone_at)}" if at.undone_at else ""
            yield f"{at.number}. {local_time(at.imported_at)}  {at.file}: {outcome}{undone}"
        if not self.imports:
            yield f"Nothing has been imported for '{self.tool}'."


class Undone(Record):
    tool: str
    undone: PastImport

    def lines(self) -> Iterator[str]:
        at = self.undone
        yield f"Took back import {at.number} of '{self.tool}', {at.file}: {at.summary(at.kind)}."
        if not at.changed_rows:
            yield "It had added nothing. To take back the import before it, run this again."


@operation("results history")
def show_history(context: Context, request: ShowHistory) -> History:
    """List a tool's imports, newest first."""
    with context.workspace.tool_files.reading(request.tool) as file:
        entries = ledger.past_imports(file)
    return History(tool=request.tool, imports=tuple(at.public() for at in reversed(entries)))


@operation("results undo", recorded=True)
def undo_import(context: Context, request: UndoImport) -> Undone:
    """Take back a tool's latest import, with its corrections, thresholds and mapping."""
    with context.workspace.tool_files.changing(request.tool) as file:
        standing = [at for at in ledger.past_imports(file) if not at.undone_at]
        if not standing:
            raise InputError(f"'{request.tool}' has no import to take back.")
        if request.number not in (None, standing[-1].number):
            raise InputError(
                f"The latest import of '{request.tool}' is number {standing[-1].number}, "
                f"{standing[-1].file}. Only the latest can be taken back."
            )
        entry = standing[-1].model_copy(update={"undone_at": now()})
        if entry.changed_rows:
            rows = undone(ledger.read_entries(file, entry.kind), entry.number)
            ledger.write_entries(file, entry.kind, rows)
        file.put("profile", entry.profile_change.taken_back(file.profile()))
        ledger.keep(file, entry)
    return Undone(tool=request.tool, undone=entry.public())
