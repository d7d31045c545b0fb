"""Two models on one plan. Every difference is the first model's figure less the second's."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from overread.domain.audit import BreakingPoint, Error, Estimate, Verdict
from overread.domain.audit_run import AuditedData, AuditedModel
from overread.domain.plan import BASELINE, AuditPlan, Condition
from overread.domain.record import Booleans, Floats, Integers, Record

Outcome = Literal[
    "a_better",
    "b_better",
    "a_better_in_part",
    "b_better_in_part",
    "trade",
    "likely_trade",
    "similar",
    "inconclusive",
    "unlabelled",
]
"""In part: fewer of one error are shown, and more of another are not ruled out. A likely trade:
the interval points to more of the other, though its adjusted test does not."""

DEFAULT_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class Calls:
    """One model's answers for one finding."""

    flags: Booleans
    """The plan's conditions x studies, at the model's own threshold."""
    baseline_scores: Floats


@dataclass(frozen=True, eq=False)
class PairedCalls:
    label: str
    truth: Integers
    """For each study: 1, 0 or UNKNOWN."""
    a: Calls
    b: Calls


class SharedFinding(Record):
    label: str
    a: str
    """As the first model's card has it."""
    b: str
    opposite: Literal["a", "b"] | None = None
    """The binary model whose threshold is on its other label."""


class Difference(Record):
    metric: str
    a: Estimate
    b: Estimate
    difference: Estimate
    error: Error | None = None
    """What it costs to be lower. Only such figures are tested."""
    only_a_right: int | None = None
    only_b_right: int | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    verdict: Outcome | None = None


class ComparedCell(Record):
    """One finding under one shift at one level, or on unchanged images."""

    shift: str
    level: float | None
    label: str
    verdict: Outcome
    plausible: bool
    agreement: Estimate
    """The share of studies on which the two make the same call."""
    differences: tuple[Difference, ...]

    @property
    def condition(self) -> Condition:
        return Condition(shift=self.shift, level=self.level)

    @property
    def errors(self) -> list[Difference]:
        """Missed cases, then false flags; nothing without labels."""
        tested = (each for each in self.differences if each.error)
        return sorted(tested, key=lambda each: each.error != "missed")

    def of(self, metric: str) -> Difference:
        return next(each for each in self.differences if each.metric == metric)


class Judged(NamedTuple):
    verdict: Outcome
    """On unchanged images, over all the findings."""
    cells: tuple[ComparedCell, ...]


class BreakingPair(Record):
    shift: str
    label: str
    a: BreakingPoint | None
    b: BreakingPoint | None


class Contender(Record):
    title: str
    """Its name, with its version where it has several."""
    model: AuditedModel
    audit: str
    """The run of its own audit."""
    audit_verdict: Verdict
    audit_headline: str
    scores_sha256: str


class Comparison(Record):
    run: str
    created_at: str
    a: Contender
    b: Contender
    verdict: Outcome
    """On unchanged images, over all the shared findings."""
    headline: str
    summary: str
    findings: tuple[SharedFinding, ...]
    cells: tuple[ComparedCell, ...]
    breaking_points: tuple[BreakingPair, ...]
    margin: float
    plan: AuditPlan
    data: AuditedData
    """As the first model's audit describes it."""
    studies: int
    """Those that both models scored."""
    patients: int
    seed: int
    resamples: int
    overread_version: str
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.a.title} against {self.b.title} on {self.data.name}"

    @property
    def labels(self) -> list[str]:
        return [each.label for each in self.findings]

    def baseline(self, label: str) -> ComparedCell:
        return next(at for at in self.cells if (at.shift, at.label) == (BASELINE, label))

    def shifted(self, label: str) -> list[ComparedCell]:
        return [at for at in self.cells if at.label == label and at.shift != BASELINE]

    def grid(self, label: str) -> list[list[ComparedCell]]:
        """A row of cells for each shift, in the plan's order."""
        rows: dict[str, list[ComparedCell]] = {}
        for cell in self.shifted(label):
            rows.setdefault(cell.shift, []).append(cell)
        return list(rows.values())
