"""What an audit found."""

from typing import Literal

from overread.domain.cases import Excluded
from overread.domain.inclusion import Inclusion
from overread.domain.plan import AuditPlan, Condition
from overread.domain.record import Record
from overread_models.card import ModelCard, means_no_finding

Verdict = Literal["breaks", "worse", "inconclusive", "holds"]
Measure = Literal["sensitivity", "specificity", "flags_kept", "clears_kept"]
Error = Literal["missed", "false", "lost", "new"]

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
    rank: int
    shift: str
    level: float | None
    label: str
    verdict: Verdict
    plausible: bool
    title: str
    message: str
    evidence: str
    examples: tuple[Example, ...] = ()


class Augmentation(Record):
    shift: str
    low: float | None
    high: float | None
    transform: str
    text: str


class Advice(Record):
    shift: str
    text: str


class Analysis(Record):
    verdict: Verdict
    headline: str
    summary: str
    findings: tuple[Finding, ...]
    augmentations: tuple[Augmentation, ...]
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


class AuditedModel(Record):
    name: str
    version: int
    sha256: str
    library: str
    card: ModelCard


class AuditedData(Record):
    name: str
    split: str | None
    sha256: str
    """Of the sorted hashes, patient groups and labels of the cases used."""
    label_table_sha256: str | None
    label_source: str
    label_column: str | None
    files_skipped: int
    files_refused: int
    outside_split: int
    inclusion: Inclusion
    excluded: int
    unreadable: tuple[Excluded, ...]
    images: int
    """Those scored, volumes included."""
    volumes: int
    per_image: bool
    cases: int
    """Studies, or with `per_image` images."""
    labelled: int
    patients: int
    without_patient_id: int


class Provenance(Record):
    seed: int
    resamples: int
    devices: tuple[str, ...]
    scores_computed: int
    scores_from_cache: int
    scores_sha256: str
    versions: dict[str, str]


class Audit(Analysis):
    run: str
    created_at: str
    model: AuditedModel
    data: AuditedData
    plan: AuditPlan
    notes: tuple[str, ...]
    provenance: Provenance

    @property
    def labelled(self) -> bool:
        return self.data.labelled > 0

    @property
    def main_metrics(self) -> tuple[str, str]:
        return ("sensitivity", "specificity") if self.labelled else ("flag_rate", "flip_rate")
