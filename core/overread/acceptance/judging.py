"""From a figure and a criterion to pass, fail or inconclusive."""

import math
from collections.abc import Sequence

import numpy as np

from overread.acceptance.figures import SHARES, Figures
from overread.acceptance.sample_size import MOST_CASES, cases_by_width, cases_for_share
from overread.domain.acceptance import FEWEST_PATIENTS, Check, Local
from overread.domain.audit import Estimate
from overread.domain.criteria import Criterion, Outcome
from overread.domain.wording import count
from overread.metrics.proportions import design_effect


def overall(checks: Sequence[Check]) -> Outcome | None:
    verdicts = {check.verdict for check in checks}
    worst_first: tuple[Outcome, ...] = ("fail", "inconclusive", "pass")
    return next((each for each in worst_first if each in verdicts), None)


def judge(criterion: Criterion, figures: Figures, local: Local) -> Check:
    metric = criterion.metric
    is_predictive = metric in ("ppv", "npv")
    is_local = is_predictive and (local.prevalence_from == "given" or local.ppv.value is None)
    is_share = metric in SHARES and not is_local and not figures.weighted(metric)
    figure: Estimate = getattr(local, metric) if is_local else figures.estimate(metric)
    verdict = criterion.by_interval(figure.low, figure.high)
    fewest = figure.patients if is_share else _smaller_class(figures, metric)
    if verdict == "pass" and fewest < FEWEST_PATIENTS:
        verdict = "inconclusive"
    is_in_doubt = verdict != "inconclusive" and not _stands(verdict, criterion, figures)
    if is_in_doubt:
        verdict = "inconclusive"
    check = unjudged(criterion, figures.cases.finding, figure).model_copy(
        update={"verdict": verdict, "at_prevalence": local.prevalence if is_predictive else None}
    )
    if is_in_doubt:
        advice = "It cannot be judged until it is known how the studies were chosen."
        return check.model_copy(update={"advice": advice})
    if verdict != "inconclusive" or figure.value is None:
        return check
    if is_share:
        rows, events = figures.share(metric)
        cases = cases_for_share(figure.value, criterion.bar)
        needed = cases and cases * design_effect(events[rows], figures.cases.patients[rows])
    else:
        needed = cases_by_width(figure, criterion.bar)
    if needed is None:
        advice = (
            f"No number of cases up to {MOST_CASES:,} would settle it, as the measured value "
            "lies at the bar or the bar at the end of the scale."
        )
        return check.model_copy(update={"advice": advice})
    needed = max(needed, figure.n + 1, figure.n * FEWEST_PATIENTS / max(fewest, 1))
    return _with_needs(check, criterion.is_met_by(figure.value), math.ceil(needed), figures)


def _stands(verdict: Outcome, criterion: Criterion, figures: Figures) -> bool:
    """Where nobody has said how the studies were chosen, it must hold either way."""
    selection = figures.cases.selection
    if selection is None or figures.cases.spoilt:
        return True
    if (other := selection.weighted.get(criterion.metric)) is None:
        return False
    return criterion.by_interval(other.low, other.high) == verdict


def unjudged(criterion: Criterion, finding: str, figure: Estimate) -> Check:
    why = figure.not_estimable
    return Check(
        **dict(figure),
        label=finding,
        metric=criterion.metric,
        criterion=criterion,
        verdict="inconclusive",
        advice=f"It cannot be judged while {why}." if why else "",
    )


def _smaller_class(figures: Figures, metric: str) -> int:
    rows, positive = figures.rows(metric), figures.cases.positive
    classes = (np.flatnonzero(rows & each) for each in (positive, ~positive))
    return min(map(figures.resampling.count_patients, classes))


def _with_needs(check: Check, is_met: bool, cases: int, figures: Figures) -> Check:
    rows = figures.rows(check.metric)
    positives, studies = (
        -(-int(now.sum()) * cases // check.n) for now in (rows & figures.cases.positive, rows)
    )
    scarce = (
        f"{cases:,} of them without"
        if check.metric == "specificity"
        else f"{positives:,} of them with"
    )
    amount = f"{count(studies, 'study')} in all, {scarce} the finding,"
    advice = f"About {amount} would give an 80% chance of a pass, if the measured value is true."
    if not is_met:
        advice = (
            "No number of cases would give a pass, if the measured value is true. About "
            f"{amount} would give an 80% chance of showing that it fails."
        )
    needs = {"cases_needed": cases, "positives_needed": positives, "studies_needed": studies}
    return check.model_copy(
        update={**needs, "expected": "pass" if is_met else "fail", "advice": advice}
    )
