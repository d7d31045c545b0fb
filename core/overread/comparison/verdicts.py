"""Which model is better: for one kind of error, in one cell, and over several."""

from collections.abc import Sequence

from overread.domain.comparison import ComparedCell, Difference, Judged, Outcome
from overread.domain.plan import BASELINE
from overread.metrics.significance import holm

ALPHA = 0.05


def judge(cells: Sequence[ComparedCell], margin: float) -> Judged:
    adjusted = _adjusted(cells)
    judged = []
    for position, cell in enumerate(cells):
        differences = tuple(
            _judged(each, adjusted.get((position, each.metric)), margin) if each.error else each
            for each in cell.differences
        )
        verdict = overall([each for each in differences if each.error], margin)
        judged.append(cell.model_copy(update={"differences": differences, "verdict": verdict}))
    unchanged = [each for cell in judged if cell.shift == BASELINE for each in cell.errors]
    return Judged(overall(unchanged, margin), tuple(judged))


def overall(errors: Sequence[Difference], margin: float) -> Outcome:
    """To be better, a model must win somewhere and be shown to lose nowhere."""
    verdicts = {each.verdict for each in errors}
    if not verdicts:
        return "unlabelled"
    if {"a_better", "b_better"} <= verdicts:
        return "trade"
    if not verdicts & {"a_better", "b_better"}:
        return "similar" if verdicts == {"similar"} else "inconclusive"
    a_leads = "a_better" in verdicts
    leads = [_lead(each, 1 if a_leads else -1) for each in errors]
    if any(most < 0 for _, most in leads):
        return "likely_trade"
    if all(least > -margin for least, _ in leads):
        return "a_better" if a_leads else "b_better"
    return "a_better_in_part" if a_leads else "b_better_in_part"


def _adjusted(cells: Sequence[ComparedCell]) -> dict[tuple[int, str], float]:
    """Unchanged images and shifts each get half of the 5%, lest a long plan drown the first."""
    families: dict[bool, dict[tuple[int, str], float]] = {}
    for position, cell in enumerate(cells):
        for each in cell.differences:
            if each.p_value is not None:
                family = families.setdefault(cell.shift == BASELINE, {})
                family[position, each.metric] = each.p_value
    return {
        test: min(1.0, p_value * len(families))
        for family in families.values()
        for test, p_value in zip(family, holm(list(family.values())), strict=True)
    }


def _judged(found: Difference, p_adjusted: float | None, margin: float) -> Difference:
    change = found.difference
    verdict: Outcome = "inconclusive"
    if change.value is not None and change.low is not None and change.high is not None:
        if p_adjusted is not None and p_adjusted < ALPHA:
            verdict = "a_better" if change.value > 0 else "b_better"
        elif -margin < change.low and change.high < margin:
            verdict = "similar"
    return found.model_copy(update={"p_adjusted": p_adjusted, "verdict": verdict})


def _lead(found: Difference, side: int) -> tuple[float, float]:
    """The least and the most by which one side may lead. Without cases, it may be anything."""
    low, high = found.difference.low, found.difference.high
    if low is None or high is None:
        return -1.0, 1.0
    return (low, high) if side > 0 else (-high, -low)
