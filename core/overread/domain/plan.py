"""What an audit will measure, and who chose each part."""

from collections.abc import Collection
from typing import Literal

from pydantic import Field

from overread.domain import catalogue
from overread.domain.record import Record

Chooser = Literal["llm", "rules", "user"]
WorseError = Literal["miss", "false_flag", "equal"]
Speaker = Literal["proposer", "critic", "mediator"]

BASELINE = "none"


class MetricChoice(Record):
    name: str
    parameters: dict[str, float] = Field(default_factory=dict)
    reason: str = ""
    chosen_by: Chooser = "user"
    reason_by: Chooser = "user"


class ShiftChoice(Record):
    name: str
    levels: tuple[float | None, ...] = ()
    """A shift without levels, such as a flip, has the single level None."""
    reason: str = ""
    chosen_by: Chooser = "user"
    reason_by: Chooser = "user"


class Floor(Record):
    """A figure below which the model counts as broken, however small the fall."""

    measure: Literal["sensitivity", "specificity"]
    label: str | None = None
    """None for every finding."""
    bar: float = Field(gt=0, le=1)


class Remark(Record):
    """One turn in the debate over a plan."""

    round: int
    about: Literal["metrics", "shifts"]
    speaker: Speaker
    text: str
    by: Chooser


class AuditPlan(Record):
    context: str = ""
    planner: Literal["llm", "rules"] = "rules"
    planner_note: str = ""
    """Which language model planned, or why the rules did."""
    worse_error: WorseError = "equal"
    tolerance: float = Field(0.10, gt=0, lt=1)
    """The fall in sensitivity or specificity at which the model counts as broken."""
    floors: tuple[Floor, ...] = ()
    metrics: tuple[MetricChoice, ...] = ()
    shifts: tuple[ShiftChoice, ...] = ()
    """Scenarios among them."""
    observed: tuple["Condition", ...] = ()
    """Levels that were measured between two real data sets."""
    probes: bool = True
    """Whether to test if the model's score follows a marker, or what lies outside the anatomy."""
    debate: tuple[Remark, ...] = ()
    """As it was held, before any edit by the user."""

    def floor(self, label: str, measure: str) -> float | None:
        own = (at for at in self.floors if at.measure == measure and at.label in (None, label))
        return max((at.bar for at in own), default=None)

    def is_plausible(self, condition: "Condition", modality: str) -> bool:
        """By the catalogue, or as no further from the unchanged image than a measured level."""
        info = catalogue.shift(condition.shift)
        unchanged = info.identity or 0.0
        spans = (
            sorted((unchanged, at.level or 0.0)) for at in self.observed if at.shift == info.name
        )
        return info.is_plausible(condition.level, modality) or any(
            low <= (condition.level or 0.0) <= high for low, high in spans
        )

    @property
    def conditions(self) -> list["Condition"]:
        shifted = [Condition(shift=s.name, level=at) for s in self.shifts for at in s.levels]
        return [CLEAN, *shifted]

    def without(self, conditions: Collection["Condition"]) -> "AuditPlan":
        shifts = []
        for shift in self.shifts:
            own = (Condition(shift=shift.name, level=level) for level in shift.levels)
            if levels := tuple(at.level for at in own if at not in conditions):
                shifts.append(shift.model_copy(update={"levels": levels}))
        return self.model_copy(update={"shifts": tuple(shifts)})

    def sweep(self, shift: str) -> list["Condition"]:
        """One shift's levels in order, with the baseline in its place among them."""
        identity = catalogue.shift(shift).identity or 0.0
        levels = [at for at in self.conditions if at.shift == shift]
        ordered = sorted(
            [CLEAN, *levels], key=lambda at: identity if at.level is None else at.level
        )
        return ordered[::-1] if ordered[-1] == CLEAN else ordered


class Condition(Record):
    """One way of presenting the images to the model."""

    shift: str
    level: float | None = None


CLEAN = Condition(shift=BASELINE)


class Brief(Record):
    """All that a planner may know. It holds nothing about any patient."""

    context: str = ""
    modality: str = "other"
    """As on a model card; "other" when unknown."""
    task: Literal["binary", "multiclass", "multilabel"] = "binary"
    findings: tuple[str, ...] = ()
    colour: bool | None = None
    """Whether any image is in colour; None when no data set is named."""
    labelled: bool = True
    prevalence: float | None = None
    """The share of labelled cases in the rarest class."""
