"""What got worse, whether that is more than chance, and whether it fails a check."""

from collections.abc import Sequence
from statistics import NormalDist

from overread.domain.gate import Change, CheckKind, GateCriteria, Setback
from overread.domain.gate_wording import counts_misses
from overread.metrics.significance import holm
from overread.repair.gate_excuses import excuse_for
from overread.repair.gate_places import CALIBRATION, RATES, ROUNDING, Place, harm, least_harm

ALPHA = 0.025
"""One-sided, for each check."""


def forgets(found: Change, criteria: GateCriteria) -> bool:
    """A fall beyond the limit, unless it is a case or two of a set too small to judge by."""
    value, low, high = found.change.value, found.change.low, found.change.high
    if value is None or low is None or high is None:
        return False
    too_few = value - low > criteria.margin and high >= 0 and -value <= criteria.margin
    return -value > criteria.most_forgetting + ROUNDING and not too_few


def find_setbacks(
    kind: CheckKind, places: Sequence[Place], criteria: GateCriteria
) -> list[Setback]:
    """The places of one check are one family of tests."""
    tests = [(place, at) for place in places for at in _tested(kind, place)]
    adjusted = holm([_p_worse(at) for _, at in tests]) if tests else []
    least = min(criteria.most_forgetting, criteria.margin)
    setbacks = []
    for (place, found), p_value in zip(tests, adjusted, strict=True):
        shown = p_value < ALPHA and least_harm(found) > 0
        # Small groups move by a few points with every case.
        matters = criteria.margin if kind == "subgroups" and not shown else least
        if harm(found) <= matters + ROUNDING:
            continue
        excuse = excuse_for(kind, place, found, criteria)
        fails = shown and not excuse
        if kind == "forgetting" and found.metric == "balanced_accuracy":
            fails = forgets(found, criteria)
        setbacks.append(
            Setback(
                kind=kind,
                subject=place.subject,
                shown=shown,
                fails=fails,
                excuse=excuse if shown and not fails else "",
                **{
                    at: getattr(found, at)
                    for at in ("label", "metric", "before", "after", "change")
                },
            )
        )
    return gravest_first(setbacks)


def gravest_first(setbacks: Sequence[Setback]) -> list[Setback]:
    def gravity(at: Setback) -> tuple[bool, bool, bool, bool, float]:
        # Otherwise the smallest groups, whose figures swing most, would head the list.
        is_whole = at.kind in ("gain", "forgetting")
        return at.fails, at.shown, is_whole, counts_misses(at.metric, at.label), least_harm(at)

    return sorted(setbacks, key=gravity, reverse=True)


def _tested(kind: CheckKind, place: Place) -> list[Change]:
    if kind == "calibration":
        tested = [at for metric in CALIBRATION for at in place.overall(metric)]
    else:
        tested = [at for at in place.changes if at.label and at.metric in RATES]
        if kind in ("gain", "forgetting"):
            tested += [*place.overall(), *place.overall("auroc")]
    return [at for at in tested if at.change.value is not None]


def _p_worse(found: Change) -> float:
    """Without an exact test, it is read from the side of the interval that faces no change."""
    if found.p_worse is not None:
        return found.p_worse
    normal = NormalDist()
    error = max(harm(found) - least_harm(found), ROUNDING) / normal.inv_cdf(0.975)
    return normal.cdf(-harm(found) / error)
