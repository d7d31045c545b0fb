"""How the gate's outcomes, populations and figures are written."""

from collections.abc import Sequence

from overread.domain import catalogue
from overread.domain.audit import Verdict
from overread.domain.gate import (
    Change,
    CheckKind,
    Gate,
    GateCriteria,
    GateVerdict,
    Outcome,
    Setback,
)
from overread.domain.training import Population
from overread.domain.wording import change, figure, label_text, number
from overread_models.card import means_no_finding

CHECK_WORDS: dict[CheckKind, str] = {
    "gain": "Gain",
    "forgetting": "Forgetting",
    "subgroups": "Subgroups",
    "calibration": "Calibration",
    "audit": "Audit run again",
}
OUTCOME_WORDS: dict[Outcome, str] = {
    "passed": "Passed",
    "failed": "Failed",
    "inconclusive": "Too few cases to tell",
    "not_applicable": "Not checked",
}
SHOWN_AS: dict[GateVerdict | Outcome, Verdict] = {
    "accepted": "holds",
    "passed": "holds",
    "rejected": "breaks",
    "failed": "breaks",
    "inconclusive": "inconclusive",
}
"""Whose sign and colour each takes. A check that was not made has none."""
POPULATION_WORDS: dict[Population, str] = {
    "old": "old cases",
    "new": "new cases",
    "shifted": "shifted images",
}


def place_text(population: Population, data: str, split: str | None) -> str:
    return f"{POPULATION_WORDS[population]} ({data}{f', split {split}' if split else ''})"


def place_of(found: Change) -> str:
    return place_text(found.population, found.data, found.split)


def points_text(share: float) -> str:
    return f"{share * 100:g} {'point' if share == 0.01 else 'points'}"


def criteria_text(criteria: GateCriteria) -> str:
    own, usually = (
        f"{points_text(at.most_forgetting)} of forgetting, and a margin of {points_text(at.margin)}"
        for at in (criteria, GateCriteria())
    )
    return f"At most {own}" + (f" (eased: usually {usually})." if criteria.is_eased else ".")


def counts_misses(metric: str, label: str | None) -> bool:
    """Whether its fall is a rise in missed cases. To miss "normal" is to raise a false flag."""
    return metric == ("specificity" if label and means_no_finding(label) else "sensitivity")


def more_missed(worse: Sequence[Setback]) -> list[Setback]:
    """Shown rises in missed cases on a whole population, which whoever approves must see."""
    whole = (at for at in worse if at.shown and at.kind in ("gain", "forgetting"))
    return [at for at in whole if counts_misses(at.metric, at.label)]


def tone_of(gate: Gate) -> Verdict:
    """A pass that costs missed cases is not shown as all clear."""
    has_price = gate.verdict == "accepted" and more_missed(gate.worse)
    return "worse" if has_price else SHOWN_AS[gate.verdict]


def metric_name(metric: str) -> str:
    """Within a sentence."""
    names = {"auroc": "AUROC", "brier": "Brier score", "ece": "ECE"}
    return names.get(metric, label_text(metric))


def measure_text(metric: str, label: str | None) -> str:
    if metric not in ("sensitivity", "specificity"):
        return catalogue.metric(metric).title
    return f"{'Cases found' if counts_misses(metric, label) else 'Rightly cleared'} ({metric})"


def harm_text(metric: str, label: str | None) -> str:
    """For example "more missed cases"."""
    if metric in ("sensitivity", "specificity"):
        return "more missed cases" if counts_misses(metric, label) else "more false flags"
    return {
        "balanced_accuracy": "lower balanced accuracy",
        "auroc": "worse ranking",
        "brier": "less accurate scores",
        "ece": "worse calibration",
    }[metric]


def movement(found: Change | Setback) -> str:
    """For example "from 71.0% to 90.2%: +19.2 points (14.0 to 24.1), n = 240"."""
    if found.before.value is None or found.after.value is None:
        return figure(found.change, found.metric)
    percent = catalogue.metric(found.metric).percent
    before, after = (
        number(at, percent=percent) + "%" * percent
        for at in (found.before.value, found.after.value)
    )
    return f"from {before} to {after}: {change(found.change, found.metric)}, n = {found.change.n:,}"


def setback_text(setback: Setback) -> str:
    of = f" for {label_text(setback.label)}" if setback.label else ""
    return (
        f"{harm_text(setback.metric, setback.label)}{of} on {setback.subject}, where "
        f"{metric_name(setback.metric)} went {movement(setback)}"
    )
