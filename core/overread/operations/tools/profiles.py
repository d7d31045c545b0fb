"""Adding a tool to the inventory, and changing what is recorded of it."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.inventory import Profile, Tool
from overread.domain.register import Change, Entry, ProfileField
from overread.domain.wording import join
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation
from overread.operations.tools.consequences import consequences
from overread.operations.tools.fields import IsoDate, Line, NamedTool, Passage
from overread.operations.tools.history import save_profile
from overread.operations.tools.showing import entry_of
from overread.store.tool_files import ToolFile
from overread_models.card import name_key

_GIVEN_WHOLE = ("vendor", "intended_use", "owner", "go_live", "review_date", "stop_rule")


class AddTool(Request):
    name: NamedTool
    vendor: Line | None = Field(None, description="who supplies it")
    tool_version: Annotated[tuple[Line, ...], Argument("VERSION")] = Field(
        (), description="add a version; the last given is the current one"
    )
    intended_use: Annotated[Passage | None, Argument("TEXT")] = Field(
        None, description="what it is for, and on which patients"
    )
    finding: Annotated[tuple[Line, ...], Argument("NAME[=THRESHOLD]")] = Field(
        (), description="a finding, and the score from which it is flagged; NAME= for none"
    )
    owner: Line | None = Field(None, description="who answers for it")
    go_live: Annotated[IsoDate | None, Argument("YYYY-MM-DD")] = Field(
        None, description="its first day in clinical use"
    )
    review_date: Annotated[IsoDate | None, Argument("YYYY-MM-DD")] = Field(
        None, description="when it is next to be reviewed"
    )
    stop_rule: Annotated[Passage | None, Argument("TEXT")] = Field(
        None, description="when it is to be taken out of use, and by whom"
    )
    positives_only: bool = Field(False, description="it sends no result for a negative study")
    calibrated: bool = Field(False, description="its scores are known to be probabilities here")


class SetTool(AddTool):
    drop_finding: Annotated[tuple[Line, ...], Argument("NAME")] = Field(
        (), description="take a finding off the list; its results stay"
    )
    clear: tuple[ProfileField, ...] = Field(
        (), description="empty this field, or turn it off, before the other changes are made"
    )


class ToolSaved(Entry):
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        yield f"'{self.name}' is in the inventory."
        yield from (f"  {change.text()}" for change in self.changes)
        yield from (f"Warning: {warning}" for warning in self.warnings)


@operation("tool add", recorded=True)
def add_tool(context: Context, request: AddTool) -> ToolSaved:
    """Add a deployed tool to the inventory. It needs no checkpoint."""
    with context.workspace.tool_files.changing(request.name, create=True) as file:
        tool = file.tool()
        if tool.revision or tool.has_model:
            raise InputError(
                f"There is already a tool named '{request.name}'. Choose another name, or change "
                "that one with `overread tool set`."
            )
        made, warnings = _save(file, SetTool(**dict(request)))
        tool = file.tool()
    return ToolSaved(**dict(entry_of(context.workspace, tool)), changes=made, warnings=warnings)


@operation("tool set", recorded=True)
def set_tool(context: Context, request: SetTool) -> ToolSaved:
    """Change what is recorded of a tool. Only what is given changes."""
    if request == SetTool(name=request.name):
        raise InputError("Nothing to change was given. See `overread tool set --help`.")
    with context.workspace.tool_files.changing(request.name) as file:
        made, warnings = _save(file, request)
        tool = file.tool()
    return ToolSaved(**dict(entry_of(context.workspace, tool)), changes=made, warnings=warnings)


def _save(file: ToolFile, request: SetTool) -> tuple[tuple[Change, ...], tuple[str, ...]]:
    tool = file.tool()
    profile = _edited(tool, request)
    return save_profile(file, profile), tuple(consequences(file, tool, profile))


def _edited(tool: Tool, request: SetTool) -> Profile:
    kept = Profile(**{name: at for name, at in tool.profile if name not in request.clear})
    values: dict[str, Any] = dict(kept)
    values |= {name: at for name, at in request if name in _GIVEN_WHOLE and at is not None}
    values |= {name: True for name in ("positives_only", "calibrated") if getattr(request, name)}
    # Going back to an earlier version makes it the current one again.
    newest_first = dict.fromkeys(filter(None, reversed((*kept.versions, *request.tool_version))))
    values["versions"] = tuple(reversed(newest_first))
    values["findings"] = _findings(tool, kept, request)
    return Profile(**values)


def _findings(tool: Tool, kept: Profile, request: SetTool) -> dict[str, float | None]:
    # A threshold reaches results only under their own spelling of the finding.
    spelling = {name_key(at): at for at in (*kept.findings, *tool.holdings.findings)}
    findings = {spelling[name_key(name)]: at for name, at in kept.findings.items()}
    for name in request.drop_finding:
        if (listed := spelling.get(name_key(name))) not in findings:
            known = join(list(findings)) or "none"
            raise InputError(f"'{tool.name}' lists no finding '{name}'. It lists {known}.")
        del findings[listed]
    given = set()
    for text in request.finding:
        name, equals, number = (
            map(str.strip, text.rpartition("=")) if "=" in text else (text, "", "")
        )
        if not (key := name_key(name)):
            raise InputError(f"'{text}' names no finding. Give one such as Pneumothorax=0.5.")
        if key in given:
            raise InputError(f"The finding '{name}' is given twice. Give it once.")
        given.add(key)
        name = spelling.get(key, name)
        findings[name] = _threshold(name, number) if equals else findings.get(name)
    return findings


def _threshold(finding: str, text: str) -> float | None:
    if not text:
        return None
    try:
        # Python alone would read 0_5 as 5.
        if "_" not in text and math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(
        f"The threshold '{text}' for {finding} is not a number. Write it on the scale of the "
        "tool's scores, with a decimal point, such as 0.5."
    )
