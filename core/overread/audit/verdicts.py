"""Judging each finding under each condition, at the deployed threshold."""

from collections.abc import Mapping
from dataclasses import replace

from overread.audit.evidence import Evidence
from overread.audit.stopping import early_penalty
from overread.domain.audit import (
    CLASS_OF,
    FALSE_FINDING_SHARES,
    Cell,
    Error,
    Estimate,
    Measure,
    Result,
    Verdict,
)
from overread.domain.plan import CLEAN, AuditPlan, Condition
from overread.metrics.draws import Measurer
from overread.metrics.estimates import estimate
from overread.metrics.significance import holm, sign_flip_p_value

ALPHA = FALSE_FINDING_SHARES["shifts"]
_WORSE_ERROR_WEIGHT = 2.0
WORST_FIRST: tuple[Verdict, ...] = ("breaks", "worse", "inconclusive", "holds")
_ERRORS_OF = {"miss": ("missed", "lost"), "false_flag": ("false", "new"), "equal": ()}

ResultIndex = Mapping[tuple[Condition, str | None, str], Result]
_Place = tuple[Condition, str]


def judge(evidence: Evidence, plan: AuditPlan, results: ResultIndex) -> list[Cell]:
    """Two cells for each place, side by side: one for each kind of error."""
    places = [(at, label) for at in plan.conditions[1:] for label in evidence.judged]
    if evidence.truth is None:
        return _without_labels(evidence, plan, places)
    return _with_labels(evidence, plan, places, results)


def graver_of_each_pair(cells: list[Cell], plan: AuditPlan) -> list[Cell]:
    def gravity(cell: Cell) -> tuple[int, float, float]:
        rank = WORST_FIRST.index(cell.verdict)
        # A large fall that is in doubt matters more than a small one that is certain.
        if is_suspect(cell, plan):
            rank = WORST_FIRST.index("worse")
        return rank, -harm(cell, plan), cell.change.low or 0.0

    return [min(pair, key=gravity) for pair in zip(cells[::2], cells[1::2], strict=True)]


def is_suspect(cell: Cell, plan: AuditPlan) -> bool:
    return cell.verdict == "inconclusive" and _is_beyond(cell.change.value, plan.tolerance)


def harm(cell: Cell, plan: AuditPlan) -> float:
    return -(cell.change.value or 0.0) * weight_of(cell.error, plan)


def weight_of(error: Error | None, plan: AuditPlan) -> float:
    return _WORSE_ERROR_WEIGHT if error in _ERRORS_OF[plan.worse_error] else 1.0


def _with_labels(
    evidence: Evidence, plan: AuditPlan, places: list[_Place], results: ResultIndex
) -> list[Cell]:
    measures: tuple[Measure, ...] = ("sensitivity", "specificity")
    tests = [(*place, measure) for place in places for measure in measures]
    p_values = [_p_value(evidence, *test) for test in tests]
    cells = []
    for test, p_value, adjusted in zip(tests, p_values, holm(p_values), strict=True):
        result, floor = results[test], plan.floor(*test[1:])
        # A baseline that is already too low is a finding of its own, and no fault of a shift.
        if floor is not None and (results[CLEAN, *test[1:]].value or 0.0) < floor:
            floor = None
        change = result.change
        assert change is not None
        verdict = _holds_or_inconclusive(change, plan.tolerance)
        if floor is not None and (result.low or 0.0) < floor:
            verdict = "inconclusive"
        if adjusted < ALPHA:
            is_too_low = floor is not None and (result.value or 0.0) < floor
            fails = is_too_low or _is_beyond(change.value, plan.tolerance)
            verdict = "breaks" if fails else "worse"
        # Among many tests, missing all ten of ten cases would never survive the adjustment.
        elif p_value < ALPHA and _is_beyond(change.high, plan.tolerance):
            verdict = "breaks"
        cells.append(_cell(evidence, plan, *test, verdict, change, adjusted))
    return cells


def _p_value(evidence: Evidence, condition: Condition, label: str, measure: Measure) -> float:
    before, after = evidence.pair(condition, label)
    among = before.truth == CLASS_OF[measure]
    losses = (before.called == before.truth).astype(int) - (after.called == after.truth)
    p_value = sign_flip_p_value(losses[among], evidence.resampling.patients[before.cases[among]])
    population = int((evidence.classes(label) == CLASS_OF[measure]).sum())
    return min(1.0, p_value * early_penalty(population)) if among.sum() < population else p_value


def _without_labels(evidence: Evidence, plan: AuditPlan, places: list[_Place]) -> list[Cell]:
    """Flags and clears are judged apart: where flags are rare, losing all is a low flip rate."""
    kinds: tuple[tuple[Measure, str, str], ...] = (
        ("flags_kept", "sensitivity", "no case was flagged at baseline"),
        ("clears_kept", "specificity", "every case was flagged at baseline"),
    )
    cells = []
    for condition, label in places:
        resampling = evidence.resampling.sampled(evidence.stands_for(condition, label))
        measurer = Measurer(evidence.pair(condition, label)[1], resampling)
        for measure, metric, why in kinds:
            kept = measurer.draws(metric)
            change = estimate(
                replace(kept, values=kept.values - 1, undefined_because=why), resampling
            )
            verdict = _holds_or_inconclusive(change, plan.tolerance)
            # At a limit of 10%, one patient in ten changes: a lone one who does shows nothing.
            could_be_chance = plan.tolerance**change.patients >= ALPHA
            if _is_beyond(change.high, plan.tolerance) and not could_be_chance:
                verdict = "breaks"
            cells.append(_cell(evidence, plan, condition, label, measure, verdict, change))
    return cells


def _holds_or_inconclusive(change: Estimate, tolerance: float) -> Verdict:
    return "holds" if change.low is not None and change.low > -tolerance else "inconclusive"


def _cell(
    evidence: Evidence,
    plan: AuditPlan,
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
        plausible=plan.is_plausible(condition, evidence.card.modality),
        measure=measure,
        change=change,
        p_adjusted=p_adjusted,
        stopped_early=not evidence.stands_for(condition, label).all(),
    )


def _is_beyond(change: float | None, tolerance: float) -> bool:
    return change is not None and round(change + tolerance, 9) < 0
