"""Judging each finding under each condition, at the deployed threshold."""

from collections.abc import Mapping
from dataclasses import replace

from overread.audit.evidence import Evidence
from overread.domain import catalogue
from overread.domain.audit import Cell, Estimate, Measure, Result, Verdict
from overread.domain.plan import CLEAN, AuditPlan, Condition
from overread.metrics.draws import Measurer
from overread.metrics.estimates import estimate
from overread.metrics.significance import holm, sign_flip_p_value

ALPHA = 0.05
WORST_FIRST: tuple[Verdict, ...] = ("breaks", "worse", "inconclusive", "holds")
CLASS_OF: dict[Measure, int] = {
    "sensitivity": 1,
    "specificity": 0,
    "flags_kept": 1,
    "clears_kept": 0,
}

ResultIndex = Mapping[tuple[Condition, str | None, str], Result]
_Place = tuple[Condition, str]


def judge(evidence: Evidence, plan: AuditPlan, results: ResultIndex) -> list[Cell]:
    """For each place, the verdict of whichever kind of error fares worse."""
    places = [(at, label) for at in plan.conditions[1:] for label in evidence.card.findings]
    if evidence.truth is None:
        cells = _without_labels(evidence, places, plan.tolerance)
    else:
        cells = _with_labels(evidence, places, plan.tolerance, results)
    return [min(pair, key=_gravity) for pair in zip(cells[::2], cells[1::2], strict=True)]


def _with_labels(
    evidence: Evidence, places: list[_Place], tolerance: float, results: ResultIndex
) -> list[Cell]:
    measures: tuple[Measure, ...] = ("sensitivity", "specificity")
    tests = [(*place, measure) for place in places for measure in measures]
    cells = []
    for test, p_value in zip(tests, holm([_p_value(evidence, *at) for at in tests]), strict=True):
        change = results[test].change
        assert change is not None
        verdict = _holds_or_inconclusive(change, tolerance)
        if p_value < ALPHA and change.value is not None:
            verdict = "breaks" if round(change.value + tolerance, 9) < 0 else "worse"
        cells.append(_cell(*test, verdict, change, p_value))
    return cells


def _p_value(evidence: Evidence, condition: Condition, label: str, measure: Measure) -> float:
    before, after = evidence.sample(CLEAN, label), evidence.sample(condition, label)
    among = before.truth == CLASS_OF[measure]
    losses = (before.called == before.truth).astype(int) - (after.called == after.truth)
    return sign_flip_p_value(losses[among], evidence.resampling.patients[before.cases[among]])


def _without_labels(evidence: Evidence, places: list[_Place], tolerance: float) -> list[Cell]:
    """Flags and clears are judged apart: where flags are rare, losing all is a low flip rate."""
    kinds: tuple[tuple[Measure, str, str], ...] = (
        ("flags_kept", "sensitivity", "no case was flagged at baseline"),
        ("clears_kept", "specificity", "every case was flagged at baseline"),
    )
    cells = []
    for condition, label in places:
        measurer = Measurer(evidence.sample(condition, label), evidence.resampling)
        for measure, metric, why in kinds:
            kept = measurer.draws(metric)
            change = estimate(
                replace(kept, values=kept.values - 1, undefined_because=why), evidence.resampling
            )
            verdict = _holds_or_inconclusive(change, tolerance)
            if change.high is not None and change.high < -tolerance:
                verdict = "breaks"
            cells.append(_cell(condition, label, measure, verdict, change))
    return cells


def _holds_or_inconclusive(change: Estimate, tolerance: float) -> Verdict:
    return "holds" if change.low is not None and change.low > -tolerance else "inconclusive"


def _cell(
    condition: Condition,
    label: str,
    measure: Measure,
    verdict: Verdict,
    change: Estimate,
    p_adjusted: float | None = None,
) -> Cell:
    return Cell(
        shift=condition.shift,
        level=condition.level,
        label=label,
        verdict=verdict,
        plausible=catalogue.shift(condition.shift).is_plausible(condition.level),
        measure=measure,
        change=change,
        p_adjusted=p_adjusted,
    )


def _gravity(cell: Cell) -> tuple[int, float, float]:
    return WORST_FIRST.index(cell.verdict), cell.change.value or 0.0, cell.change.low or 0.0
