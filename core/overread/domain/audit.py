"""What an audit found."""

from typing import Literal

from overread.domain.plan import BASELINE, Condition
from overread.domain.record import Record
from overread_models.card import means_no_finding

Verdict = Literal["breaks", "worse", "inconclusive", "holds"]
Measure = Literal["sensitivity", "specificity", "flags_kept", "clears_kept"]
Error = Literal["missed", "false", "lost", "new"]
FindingKind = Literal["baseline", "shift", "subgroup", "shortcut", "data"]

FALSE_FINDING_SHARES = {"shifts": 0.025, "early_looks": 0.005, "subgroups": 0.01, "shortcuts": 0.01}
"""An audit's 5% chance of any false finding, shared out among its families of tests."""

CLASS_OF: dict[Measure, int] = {
    "sensitivity": 1,
    "specificity": 0,
    "flags_kept": 1,
    "clears_kept": 0,
}
"""Whether a measure is taken on the cases with its label, or on those without."""
_ERRORS: dict[Measure, tuple[Error, Error]] = {
    "sensitivity": ("missed", "false"),
    "specificity": ("false", "missed"),
    "flags_kept": ("lost", "new"),
    "clears_kept": ("new", "lost"),
}


class Estimate(Record):
    """A value with its 95% interval and its n, or the reason why there is none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int
    """The cases in the denominator: for sensitivity, those with the finding."""
    patients: int
    not_estimable: str | None = None


class Result(Estimate):
    shift: str
    level: float | None
    label: str | None
    """None for a figure over all the classes of a multi-class model."""
    metric: str
    change: Estimate | None = None
    """From the baseline, on the same cases."""

    @property
    def condition(self) -> Condition:
        return Condition(shift=self.shift, level=self.level)


class Cell(Record):
    """The judgement of one finding under one shift at one level."""

    shift: str
    level: float | None
    label: str
    verdict: Verdict
    plausible: bool
    measure: Measure
    """What decided the verdict. Without labels: the share of baseline decisions that stand."""
    change: Estimate
    p_adjusted: float | None = None
    stopped_early: bool = False
    """Not every study was scored for it, in one class or both."""

    @property
    def error(self) -> Error:
        """What the fall means in the clinic. To miss "normal" is to raise a false flag."""
        usual, for_normal = _ERRORS[self.measure]
        return for_normal if means_no_finding(self.label) else usual

    @property
    def condition(self) -> Condition:
        return Condition(shift=self.shift, level=self.level)


class Example(Record):
    image: str
    """The SHA-256 of the image or volume that decided its study's score."""
    slice: int | None = None
    has_finding: bool | None
    baseline_score: float
    shifted_score: float
    baseline_flagged: bool
    shifted_flagged: bool


class Finding(Record):
    rank: int = 0
    kind: FindingKind
    subject: str = ""
    """Of a subgroup, its description; of a shortcut or a fault in the data, the check's name."""
    shift: str = BASELINE
    level: float | None = None
    label: str | None
    """None if it is about the data set as a whole."""
    verdict: Verdict | Literal["caution"]
    """A caution is about the data, and does not count against the model."""
    plausible: bool = True
    harm: float = 0.0
    """For ranking: the share of the studies concerned that it makes wrong, from 0 to 1."""
    error: Error | None = None
    title: str
    message: str
    evidence: str
    remedy: str = ""
    """Unless the catalogue gives it, as it does for a shift."""
    examples: tuple[Example, ...] = ()

    @property
    def simulated(self) -> bool:
        """It was seen only under a change that the audit made up."""
        return self.kind == "shift" or (self.kind, self.subject) == ("shortcut", "pasted_marker")

    @property
    def tone(self) -> Verdict:
        """Whose sign and colour it is shown with."""
        return "worse" if self.verdict == "caution" else self.verdict


class BreakingPoint(Record):
    """Where one shift, taken in one direction from no change, first fails the criterion."""

    shift: str
    label: str
    verdict: Verdict
    """`breaks`, or else the worst verdict among its levels."""
    level: float | None
    """The mildest that breaks; if none does, the severest tested."""
    plausible: bool
    last_held: float | None
    """The severest level up to which every level held; None if the mildest did not."""
    error: Error | None
    extra_per_thousand: Estimate | None
    """At that level, of the studies that can suffer that error."""


class Augmentation(Record):
    shift: str
    low: float | None
    high: float | None
    transform: str
    text: str


class Advice(Record):
    shift: str
    title: str
    text: str


class Analysis(Record):
    verdict: Verdict
    headline: str
    summary: str
    findings: tuple[Finding, ...]
    breaking_points: tuple[BreakingPoint, ...]
    advice: tuple[Advice, ...]
    cells: tuple[Cell, ...]
    results: tuple[Result, ...]

    def result(self, condition: Condition, label: str | None, metric: str) -> Result | None:
        wanted = (condition.shift, condition.level, label, metric)
        return next(
            (
                row
                for row in self.results
                if (row.shift, row.level, row.label, row.metric) == wanted
            ),
            None,
        )

    def cell(self, condition: Condition, label: str) -> Cell | None:
        wanted = (condition.shift, condition.level, label)
        return next((at for at in self.cells if (at.shift, at.level, at.label) == wanted), None)

    def grid(self, label: str) -> list[list[Cell]]:
        """A row of cells for each shift, in the order of the findings."""
        ranked = [finding.shift for finding in self.findings if finding.label == label]
        rows: dict[str, list[Cell]] = {shift: [] for shift in ranked}
        for cell in self.cells:
            if cell.label == label:
                rows.setdefault(cell.shift, []).append(cell)
        return [row for row in rows.values() if row]
