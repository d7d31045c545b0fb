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
    if "a_better" in verdicts:
        safe = all(_is_no_loss(each, 1, margin) for each in errors)
        return "a_better" if safe else "a_better_in_part"
    if "b_better" in verdicts:
        safe = all(_is_no_loss(each, -1, margin) for each in errors)
        return "b_better" if safe else "b_better_in_part"
    return "similar" if verdicts == {"similar"} else "inconclusive"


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


def _is_no_loss(found: Difference, side: int, margin: float) -> bool:
    """A loss as large as the margin is ruled out, and no loss at all is not."""
    if found.difference.low is None or found.difference.high is None:
        return False
    worst, best = sorted((side * found.difference.low, side * found.difference.high))
    return worst > -margin and best >= 0
