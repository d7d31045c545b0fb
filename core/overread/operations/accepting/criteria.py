"""Fixing a tool's acceptance criteria, and reading its history."""

from collections.abc import Iterator

from pydantic import Field

from overread.domain.acceptance import EarlierRun
from overread.domain.criteria import Criteria, read_criteria
from overread.domain.record import Record
from overread.domain.runs import now
from overread.domain.wording import local_time
from overread.operations.accepting.requests import Requirements
from overread.operations.fields import ToolName
from overread.operations.operation import Context, Request, operation
from overread.store.tool_files import ToolFile


class ShowCriteria(Request):
    tool: ToolName


class SetCriteria(ShowCriteria):
    require: Requirements = Field(min_length=1, description="a criterion, in quotes")
    note: str = Field("", max_length=1000, description="who agreed them, and why")


class AcceptanceHistory(Record):
    tool: str
    criteria: tuple[Criteria, ...]
    """Oldest first. The last is in force."""
    runs: tuple[EarlierRun, ...]

    @property
    def in_force(self) -> Criteria | None:
        return self.criteria[-1] if self.criteria else None

    def lines(self) -> Iterator[str]:
        if not self.criteria:
            yield f"'{self.tool}' has no criteria. Fix some with `overread criteria set`."
        for each in reversed(self.criteria):
            state = "in force" if each is self.in_force else "replaced"
            fixed = f"fixed {local_time(each.set_at)}, {state}"
            yield f"Version {each.version}, {fixed}. {each.note}".strip()
            yield from (f"  {criterion}" for criterion in each.require)
        for run in reversed(self.runs):
            yield f"Run {run.run}, {local_time(run.created_at)}: {run.verdict or 'no verdict'}"


def history_of(file: ToolFile) -> AcceptanceHistory:
    return AcceptanceHistory(
        tool=file.name,
        criteria=tuple(file.records("criteria", Criteria)),
        runs=tuple(file.records("acceptance", EarlierRun)),
    )


@operation("criteria set", recorded=True)
def set_criteria(context: Context, request: SetCriteria) -> AcceptanceHistory:
    """Fix a tool's acceptance criteria before testing it. Earlier versions are kept."""
    with context.workspace.tool_files.changing(request.tool) as file:
        tool, current = file.tool(), history_of(file).in_force
        findings = list(dict.fromkeys([*tool.holdings.findings, *tool.profile.findings]))
        require = read_criteria(request.require, findings)
        # Saying the same again must not make the criteria look newer than they are.
        if current is None or set(current.require) != set(require):
            version = current.version + 1 if current else 1
            fixed = Criteria(version=version, set_at=now(), require=require, note=request.note)
            file.put("criteria", fixed, key=str(version))
        return history_of(file)


@operation("criteria show")
def show_criteria(context: Context, request: ShowCriteria) -> AcceptanceHistory:
    """Show every version of a tool's acceptance criteria, and its acceptance runs."""
    with context.workspace.tool_files.reading(request.tool) as file:
        return history_of(file)
