"""Everything that an acceptance test measures, a finding at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from overread.acceptance.cases import cases_of
from overread.acceptance.comparison import adjusted, differences
from overread.acceptance.curves import curves_of
from overread.acceptance.figures import Figures, resampling_of
from overread.acceptance.flow import case_flow
from overread.acceptance.judging import judge, unjudged
from overread.acceptance.local import Volume, local_figures, volume_of
from overread.acceptance.notes import sample_notes
from overread.acceptance.selection import Selection
from overread.acceptance.subgroups import subgroups_of
from overread.domain.acceptance import Check, Curves, Difference, Flow, Local, Measured, Subgroup
from overread.domain.audit import Estimate
from overread.domain.columns import Coded
from overread.domain.criteria import Criterion
from overread.domain.decline import ChosenBy
from overread.domain.results import Labels, Results

METRICS = (
    *("sensitivity", "specificity", "ppv", "npv", "accuracy", "balanced_accuracy", "f1"),
    *("flag_rate", "auroc", "average_precision", "brier", "ece"),
)


@dataclass(frozen=True, eq=False)
class Question:
    labels: Labels
    results: Results
    """Of the version under test, each study once."""
    criteria: tuple[Criterion, ...] = ()
    other: Results | None = None
    all_results: Results | None = None
    """Of every version, from which the daily volume is counted."""
    prevalences: Mapping[str, float] = field(default_factory=dict)
    studies_per_day: float | None = None
    subgroups: Mapping[str, Coded] = field(default_factory=dict)
    """Further columns, with a row for each label."""
    chosen_by: ChosenBy | None = None


@dataclass
class Analysis:
    results: list[Measured] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    flow: list[Flow] = field(default_factory=list)
    local: list[Local] = field(default_factory=list)
    subgroups: list[Subgroup] = field(default_factory=list)
    curves: list[Curves] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    selections: dict[str, Selection] = field(default_factory=dict)
    patients: int = 0


def analyse(question: Question, on_progress: Callable[[float], object] = float) -> Analysis:
    analysis, findings = Analysis(), question.labels.finding.used()
    for done, finding in enumerate(findings):
        on_progress(done / len(findings))
        _add_finding(analysis, question, finding)
    unlabelled = Estimate(n=0, patients=0, not_estimable="the finding has no labels")
    analysis.checks += [
        unjudged(criterion, criterion.finding, unlabelled)
        for criterion in question.criteria
        if criterion.finding and criterion.finding not in findings
    ]
    analysis.differences = list(adjusted(analysis.differences))
    analysis.notes = list(dict.fromkeys(analysis.notes))
    return analysis


def _add_finding(analysis: Analysis, question: Question, finding: str) -> None:
    rows = question.labels.finding.equals(finding)
    labels = question.labels[rows]
    cases = cases_of(finding, labels, question.results, question.chosen_by)
    figures = Figures(cases, resampling_of(cases))
    criteria = [each for each in question.criteria if each.finding in (None, finding)]
    if question.studies_per_day:
        volume: Volume | None = Volume(question.studies_per_day)
    else:
        volume = volume_of((question.all_results or question.results).of_finding(finding))
    local = local_figures(figures, question.prevalences.get(finding), volume)
    others = {name: column[rows] for name, column in question.subgroups.items()}
    analysis.results += [
        Measured(**dict(figures.estimate(metric)), label=finding, metric=metric)
        for metric in dict.fromkeys([*METRICS, *(each.metric for each in criteria)])
    ]
    analysis.checks += [judge(criterion, figures, local) for criterion in criteria]
    analysis.flow.append(case_flow(figures))
    analysis.local.append(local)
    analysis.subgroups += subgroups_of(figures, others, criteria)
    analysis.curves.append(curves_of(figures))
    analysis.notes += sample_notes(figures, local)
    if cases.selection and not cases.unseen_misses:
        analysis.selections[finding] = cases.selection
    analysis.patients = max(analysis.patients, int(cases.patients.max()) + 1)
    if question.other is not None:
        other = cases_of(finding, labels, question.other, question.chosen_by)
        analysis.differences += differences(figures, replace(other, patients=cases.patients))
