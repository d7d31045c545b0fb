"""The outcome of testing a tool's results against labels."""

from datetime import date
from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.criteria import Criterion, Outcome
from overread.domain.record import Record

FEWEST_PATIENTS = 10
"""With fewer in a class that a figure rests on, no criterion passes."""
RESAMPLES = 2000


class Measured(Estimate):
    label: str
    metric: str


class Check(Measured):
    """One criterion for one finding, with the figure that it was judged on."""

    criterion: Criterion
    verdict: Outcome
    at_prevalence: float | None = None
    """For PPV and NPV: the local prevalence if given, or else that of the labelled studies."""
    cases_needed: int | None = None
    """In all, as `n` counts them, for an 80% chance of `expected` if `value` is the truth."""
    positives_needed: int | None = None
    studies_needed: int | None = None
    expected: Outcome | None = None
    advice: str = ""


class CriteriaOrigin(Record):
    timing: Literal["beforehand", "afterwards", "with_labels", "none"]
    """Against the first acceptance run on any of these studies."""
    version: int | None = None
    set_at: str | None = None
    note: str = ""
    earlier_runs: int
    studies_tested_before: int
    text: str
    caveat: str = ""
    """Where the criteria may have been chosen to fit the result."""


class Share(Record):
    studies: int
    positives: int


class Flow(Record):
    """What became of each labelled study. The six parts add up to `labelled`."""

    label: str
    labelled: int
    uncertain: int
    analysed: Share
    failed: Share
    indeterminate: Share
    no_result: Share
    without_flag: Share
    """Analysed, but with no decision, although other studies have one."""
    true_flags: int | None
    missed: int | None
    false_flags: int | None
    true_clear: int | None
    worst_case_sensitivity: Estimate
    """With every positive study that has no decision counted as missed."""


class Local(Record):
    """What the department would meet, at its own prevalence and volume."""

    label: str
    prevalence: float | None
    prevalence_from: Literal["given", "sample"]
    studies_per_day: float | None
    volume_from: Literal["given", "results"] | None
    ppv: Estimate
    npv: Estimate
    missed_per_day: Estimate
    false_flags_per_day: Estimate
    basis: str


class Subgroup(Measured):
    factor: str
    group: str
    fails: bool = False
    """Its whole interval misses a criterion."""
    lags: bool = False
    """Its whole interval lies below that of all the other studies. Not for AUROC."""


class Band(Record):
    mean_score: float
    observed: Estimate


class Curves(Record):
    label: str
    roc: tuple[tuple[float, float], ...]
    """False flag rate and sensitivity, thinned for drawing."""
    calibration: tuple[Band, ...]


class Difference(Record):
    label: str
    metric: str
    tested: Estimate
    other: Estimate
    change: Estimate
    """The tested less the other, on the studies that both answered."""
    only_tested_right: int | None = None
    only_other_right: int | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    outcome: Literal["better", "worse", "no difference shown", "not estimable"] = "not estimable"


class Subject(Record):
    tool: str
    version: str | None
    """None where the results name none, or all versions are taken together."""

    def __str__(self) -> str:
        return f"{self.tool} version {self.version}" if self.version else self.tool


class Comparison(Record):
    other: Subject
    differences: tuple[Difference, ...]


class RefusedLabel(Record):
    line: int
    reason: str
    """Never quotes an identifier."""


class LabelOrigin(Record):
    source: Literal["table", "stored"]
    studies: int
    patients: int
    fingerprint: str
    """Of the labels themselves, so that saving the table again does not change it."""
    sha256: str | None = None
    joined_by: str | None = None
    read_from: tuple[str, ...] = ()


class Acceptance(Subject):
    run: str
    created_at: str
    verdict: Outcome | None
    headline: str
    summary: str
    criteria: tuple[Check, ...]
    criteria_origin: CriteriaOrigin
    results: tuple[Measured, ...]
    flow: tuple[Flow, ...]
    local: tuple[Local, ...]
    subgroups: tuple[Subgroup, ...]
    curves: tuple[Curves, ...]
    comparison: Comparison | None
    labels: LabelOrigin
    refused: tuple[RefusedLabel, ...]
    warnings: tuple[str, ...]
    """From reading the file. They may quote it, so reports leave them out."""
    notes: tuple[str, ...]
    decision_rule: str
    vendor: str
    intended_use: str
    overread_version: str
    threshold_given: bool = False
    """For this run, in place of the deployed one."""
    period: tuple[date, date] | None = None
    """The days of the first and the last labelled study that has a dated result."""

    @property
    def findings(self) -> list[str]:
        return [flow.label for flow in self.flow]

    def result(self, label: str, metric: str) -> Measured:
        return next(at for at in self.results if (at.label, at.metric) == (label, metric))


class EarlierRun(Record):
    """What a tool's file keeps of each acceptance run."""

    run: str
    created_at: str
    version: str | None
    verdict: Outcome | None
    require: tuple[Criterion, ...]
    criteria_in_force: int
    """The newest version of the tool's criteria at the time, or 0."""
