"""How an acceptance test's names and figures are written."""

from overread.domain import wording
from overread.domain.acceptance import Acceptance, Check
from overread.domain.audit import Estimate, Verdict
from overread.domain.criteria import Outcome
from overread.domain.results import ONLY_FINDING

SHOWN_AS: dict[Outcome | None, Verdict] = {
    "pass": "holds",
    "fail": "breaks",
    "inconclusive": "inconclusive",
    None: "inconclusive",
}
"""Whose colour and sign each verdict takes."""


def named(label: str) -> str:
    return "the finding" if label == ONLY_FINDING else wording.label_text(label)


def heading(label: str) -> str:
    return wording.capitalised(wording.label_text(label))


def labels_text(test: Acceptance) -> str:
    labels = test.labels
    source = "the tool's stored labels"
    if labels.source == "table":
        source = f"a table, joined by '{labels.joined_by}'"
    refused = f"; {wording.count(len(test.refused), 'row')} refused" if test.refused else ""
    studies, patients = (
        wording.count(labels.studies, "study"),
        wording.count(labels.patients, "patient"),
    )
    return f"{studies} of {patients}, from {source}{refused}"


def needs(check: Check) -> str:
    if check.verdict != "inconclusive" or check.value is None:
        return ""
    if check.studies_needed is None:
        is_near = check.criterion.by_interval(check.low, check.high) == "inconclusive"
        return "No number would do: too near the bar" if is_near else "How the studies were chosen"
    scarce = f"{check.positives_needed:,} positive"
    if check.metric == "specificity":
        scarce = f"{check.cases_needed:,} negative"
    needed = f"{check.studies_needed:,} studies ({scarce})"
    return (
        f"{needed} to pass"
        if check.expected == "pass"
        else f"No number would pass; {needed} to fail"
    )


def with_n(figure: Estimate, metric: str, *, brief: bool = False) -> str:
    if figure.value is None:
        return "not estimable" if brief else wording.figure(figure, metric)
    return f"{wording.figure(figure, metric)}, n = {figure.n:,}"


def sample_size(figure: Estimate) -> str:
    return "" if figure.value is None else wording.sample_size(figure)


def percent(share: float) -> str:
    return f"{share * 100:.3g}%"


def rounded(number: float) -> str:
    return (
        f"{number:,.0f}" if number >= 100 else f"{number:.1f}" if number >= 1 else f"{number:.2g}"
    )


def amount(figure: Estimate) -> str:
    if figure.value is None or figure.low is None or figure.high is None:
        return f"not estimable: {figure.not_estimable}"
    value, low, high = map(rounded, (figure.value, figure.low, figure.high))
    return f"{value} ({low} to {high}), n = {figure.n:,}"
