"""For each shift, the mildest level at which the criterion fails."""

from collections import defaultdict
from itertools import takewhile

from overread.audit.verdicts import WORST_FIRST
from overread.domain import catalogue
from overread.domain.audit import BreakingPoint, Cell, Estimate


def is_upward(cell: Cell) -> bool:
    """Darker and lighter images fail in different ways, so each direction is taken by itself."""
    return (cell.level or 0) > (catalogue.shift(cell.shift).identity or 0)


def breaking_points(cells: list[Cell]) -> list[BreakingPoint]:
    """The cells of a shift run from mild to severe."""
    sweeps = defaultdict(list)
    for cell in cells:
        if cell.level is None or cell.level != catalogue.shift(cell.shift).identity:
            sweeps[cell.shift, cell.label, is_upward(cell)].append(cell)
    return [_point(sweep) for sweep in sweeps.values()]


def _point(sweep: list[Cell]) -> BreakingPoint:
    cell = next((each for each in sweep if each.verdict == "breaks"), sweep[-1])
    held = list(takewhile(lambda each: each.verdict == "holds", sweep))
    verdict = min((each.verdict for each in sweep), key=WORST_FIRST.index)
    has_cost = verdict != "holds"
    return BreakingPoint(
        shift=cell.shift,
        label=cell.label,
        verdict=verdict,
        level=cell.level,
        plausible=cell.plausible,
        last_held=held[-1].level if held else None,
        error=cell.error if has_cost else None,
        extra_per_thousand=_per_thousand(cell.change) if has_cost else None,
    )


def _per_thousand(change: Estimate) -> Estimate:
    if change.value is None or change.low is None or change.high is None:
        return change
    ends = {"value": change.value, "low": change.high, "high": change.low}
    return change.model_copy(update={name: -1000 * at + 0.0 for name, at in ends.items()})
