"""Where each shift first breaks the model, as a table."""

from overread.domain import catalogue, wording
from overread.domain.audit import BreakingPoint, Verdict
from overread.domain.audit_run import Audit
from overread.domain.plan import Condition
from overread.domain.sections import Cell, Section

_WORST_FIRST: tuple[Verdict, ...] = ("breaks", "worse", "inconclusive", "holds")
_UNBROKEN: dict[Verdict, str] = {
    "worse": "worse without breaking",
    "inconclusive": "with too few cases to tell",
    "holds": "that held",
}


def breaking_points(audit: Audit, label: str | None = None) -> list[BreakingPoint]:
    """For one finding of the card, or for all. Those that break come first, as they are ranked."""

    def place(point: BreakingPoint) -> tuple[int, bool, int]:
        rank = ranks.get((point.shift, point.level, point.label), len(audit.findings) + 1)
        return _WORST_FIRST.index(point.verdict), not point.plausible, rank

    ranks = {(at.shift, at.level, at.label): at.rank for at in reversed(audit.findings)}
    return sorted((at for at in audit.breaking_points if label in (None, at.label)), key=place)


def breaking_section(audit: Audit, label: str | None = None, most: int | None = None) -> Section:
    """A row for each of `breaking_points`; or, given `most`, for that many of those that break."""
    points = breaking_points(audit, label)
    listed = points if most is None else [at for at in points if at.verdict == "breaks"][:most]
    with_label = label is None and len(audit.model.card.findings) > 1
    caption = (
        "The mildest level of the plan that breaks, in each direction of a shift; whether that "
        "level is met in practice; and its cost per 1,000 studies that can suffer that error."
    )
    if any(at.verdict != "breaks" and at.extra_per_thousand for at in listed):
        caption += " Without a break, the cost is at the severest level tested."
    return Section(
        "Breaking points",
        ("Shift", "Breaks", "In practice", "Last held", "Extra per 1,000 (95% interval)", "n"),
        (4.2 if with_label else 2.3, 2.7, 1.5, 1.6, 3.6, 0.9),
        [_row(point, with_label=with_label) for point in listed],
        f"{caption} {_unlisted(points[len(listed) :])}".strip(),
    )


def condition_of(point: BreakingPoint) -> Condition:
    return Condition(shift=point.shift, level=point.level)


def _row(point: BreakingPoint, *, with_label: bool) -> tuple[str | Cell, ...]:
    shift = catalogue.shift(point.shift)
    level = shift.level_text(point.level)
    reach = f" (tested to {level})" if level else ""
    outcome = {
        "breaks": f"at {level}" if level else "when applied",
        "worse": f"no, but worse{reach}",
        "inconclusive": f"too few cases to tell{reach}",
        "holds": f"no{reach}",
    }[point.verdict]
    held = shift.level_text(point.last_held) or "none"
    return (
        shift.title + (f": {wording.label_text(point.label)}" if with_label else ""),
        Cell(outcome, point.verdict),
        ("met" if point.plausible else "not met") if point.verdict == "breaks" else "",
        held if shift.has_levels else "",
        _cost(point),
        f"{point.extra_per_thousand.n:,}" if point.extra_per_thousand else "",
    )


def _cost(point: BreakingPoint) -> str:
    extra = point.extra_per_thousand
    if extra is None or point.error is None:
        return ""
    if extra.value is None or extra.low is None or extra.high is None:
        return f"not estimable: {extra.not_estimable}"
    value, low, high = (
        f"{round(at):,}".replace("-", "−") for at in (extra.value, extra.low, extra.high)
    )
    return f"{value} {wording.ERROR_WORDS[point.error]} ({low} to {high})"


def _unlisted(points: list[BreakingPoint]) -> str:
    kinds = {"breaks": "more that broke it", **_UNBROKEN}
    tally = [
        f"{number} {words}"
        for verdict, words in kinds.items()
        if (number := sum(at.verdict == verdict for at in points))
    ]
    return f"Not listed: {wording.join(tally)}." if tally else ""
