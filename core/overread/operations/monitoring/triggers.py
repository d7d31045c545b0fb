"""Showing a tool's triggers, and fixing new ones for the weeks to come."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated

from pydantic import Field, ValidationError

from overread.domain.errors import InputError
from overread.domain.monitoring import Triggers
from overread.domain.record import Record
from overread.domain.runs import now
from overread.monitor.calendar import monday
from overread.monitor.status import triggers_text
from overread.operations.fields import Argument, ToolName
from overread.operations.monitoring.alerts import Person, Words, person
from overread.operations.monitoring.subject import trigger_versions
from overread.operations.operation import Context, Request, operation
from overread_models.card_file import describe_faults

_SETTINGS = {"false_alerts_per_year", "change", "baseline_weeks"}


class ShowTriggers(Request):
    tool: ToolName


class SetTriggers(ShowTriggers):
    false_alerts_per_year: Annotated[float | None, Argument("X")] = Field(
        None, description="how many false alerts a year are bearable, from 0.05 to 6"
    )
    change: Annotated[float | None, Argument("X")] = Field(
        None, description="the relative change in flag rate to catch: 0.3 is 30 in 100"
    )
    baseline_weeks: Annotated[int | None, Argument("N")] = Field(
        None, description="the length of the go-live baseline; only before the first import"
    )
    reason: Annotated[Words, Argument("TEXT")]
    by: Person = None


class TriggerVersions(Record):
    triggers: tuple[Triggers, ...]
    text: str

    def lines(self) -> Iterator[str]:
        yield self.text
        for each in self.triggers[1:]:
            yield (
                f"Version {each.version}, for weeks from {each.applies_from or 'the first'}: "
                f"{each.change:.0%} change, {each.false_alerts_per_year:g} false alerts a year. "
                f"Fixed by {each.by}: {each.reason}"
            )


@operation("triggers show")
def show_triggers(context: Context, request: ShowTriggers) -> TriggerVersions:
    """Show the rules that raise a tool's alerts, and their earlier versions."""
    with context.workspace.tool_files.reading(request.tool) as file:
        versions = trigger_versions(file)
    return TriggerVersions(triggers=versions, text=triggers_text(versions[-1]))


@operation("triggers set", recorded=True)
def set_triggers(context: Context, request: SetTriggers) -> TriggerVersions:
    """Fix a new version of a tool's triggers. It judges only weeks that are not yet imported."""
    with context.workspace.tool_files.changing(request.tool) as file:
        versions, last = trigger_versions(file), file.tool().holdings.last
        old = versions[-1].model_dump(include=_SETTINGS)
        new = old | request.model_dump(include=_SETTINGS, exclude_none=True)
        if new == old:
            raise InputError("Those are the triggers already in force. Change one of them.")
        if last and new["baseline_weeks"] != old["baseline_weeks"]:
            raise InputError(
                "The baseline cannot be changed once a tool has results, as past alerts rest on it."
            )
        try:
            fixed = Triggers(
                **new,
                version=len(versions) + 1,
                fixed_at=now(),
                applies_from=date.fromordinal(monday(last.toordinal()) + 7) if last else None,
                by=person(request.by),
                reason=request.reason,
            )
        except ValidationError as error:
            raise InputError(f"These triggers cannot be set: {describe_faults(error)}.") from error
        file.put("triggers", fixed, key=str(fixed.version))
    return TriggerVersions(triggers=(*versions, fixed), text=triggers_text(fixed))
