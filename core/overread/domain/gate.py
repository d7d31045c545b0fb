"""A candidate against its original, on patients that neither training nor selection touched."""

from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.plan import Condition
from overread.domain.record import Record
from overread.domain.training import Population

GateVerdict = Literal["accepted", "rejected", "inconclusive"]
CheckKind = Literal["gain", "forgetting", "subgroups", "calibration", "audit"]
Outcome = Literal["passed", "failed", "inconclusive", "not_applicable"]


class GateCriteria(Record):
    most_forgetting: float = 0.02
    """The largest measured fall in balanced accuracy on the old population that passes."""
    margin: float = 0.05
    """A fall that matters. Forgetting passes only if its interval rules this out."""

    @property
    def is_eased(self) -> bool:
        usual = GateCriteria()
        return self.most_forgetting > usual.most_forgetting or self.margin > usual.margin


class Figure(Estimate):
    """Of one model."""

    population: Population
    data: str
    split: str | None
    label: str | None
    """None for a figure over all the findings or classes."""
    metric: str


class Change(Record):
    population: Population
    data: str
    split: str | None
    label: str | None
    metric: str
    before: Estimate
    after: Estimate
    change: Estimate
    """After less before, with each patient as their own control."""
    p_worse: float | None = None
    """Of sensitivity and specificity: the exact one-sided chance of so large a net loss."""

    def figure(self, side: Literal["before", "after"]) -> Figure:
        place = self.model_dump(include={"population", "data", "split", "label", "metric"})
        return Figure(**place, **getattr(self, side).model_dump())


class ShiftChange(Record):
    """Balanced accuracy under one shift of the audit that was made again."""

    condition: Condition
    plausible: bool
    target: bool
    """The repair set out to mend it."""
    before: Estimate
    after: Estimate
    change: Estimate


class Check(Record):
    kind: CheckKind
    outcome: Outcome
    criterion: str
    text: str
    """What was found, with its figures."""
    to_settle: str = ""
    """Of an inconclusive check: what would decide it."""


class Setback(Record):
    """Something that got worse."""

    kind: CheckKind
    subject: str
    metric: str
    before: Estimate
    after: Estimate
    change: Estimate
    shown: bool
    """Beyond chance, allowing for the number of comparisons."""
    label: str | None = None
    fails: bool = False
    """It fails its check."""
    excuse: str = ""
    """Why it does not, though it is shown."""


class Gate(Record):
    verdict: GateVerdict
    headline: str
    summary: str
    criteria: GateCriteria
    checks: tuple[Check, ...]
    changes: tuple[Change, ...]
    """The first is the one on which the gain is judged."""
    worse: tuple[Setback, ...]
    """The gravest first."""
    shifts: tuple[ShiftChange, ...] = ()
    comparison: str | None = None
    """The run of the audit that was made again, of both models."""
    notes: tuple[str, ...] = ()
