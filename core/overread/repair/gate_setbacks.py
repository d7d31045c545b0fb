"""What got worse, whether that is more than chance, and whether it fails a check."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from overread.domain import catalogue
from overread.domain.gate import Change, CheckKind, GateCriteria, Setback
from overread.domain.gate_wording import counts_misses, place_of
from overread.metrics.significance import holm

ALPHA = 0.025
"""One-sided, for each check."""
ROUNDING = 1e-9
RATES = ("sensitivity", "specificity")
CALIBRATION = ("brier", "ece")


@dataclass(frozen=True)
class Place:
    """One group of studies under one condition, with all that was measured there."""

    subject: str
    changes: tuple[Change, ...]
    plausible: bool = True

    def find(self, label: str | None, metric: str) -> Change | None:
        return next((at for at in self.changes if (at.label, at.metric) == (label, metric)), None)

    def overall(self, metric: str = "balanced_accuracy") -> list[Change]:
        """Over all the findings if that was measured, else for each."""
        whole = self.find(None, metric)
        return [whole] if whole else [at for at in self.changes if at.metric == metric]


def places_of(changes: Sequence[Change]) -> list[Place]:
    """One for each population and split."""
    subjects = dict.fromkeys(map(place_of, changes))
    return [Place(at, tuple(of for of in changes if place_of(of) == at)) for at in subjects]


def harm(found: Change | Setback) -> float:
    """How much worse it was measured to be; 0 if it could not be measured."""
    return _direction(found) * (found.change.value or 0.0)


def is_ruled_out(found: Change, margin: float) -> bool:
    """Whether its interval rules out that much harm."""
    worst = found.change.high if _direction(found) > 0 else found.change.low
    return worst is not None and _direction(found) * worst < margin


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
        shown = p_value < ALPHA and _least_harm(found) > 0
        # Small groups move by a few points with every case.
        matters = criteria.margin if kind == "subgroups" and not shown else least
        if harm(found) <= matters + ROUNDING:
            continue
        excuse = _excuse(kind, place, found, criteria)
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
    def gravity(at: Setback) -> tuple[bool, bool, bool, float]:
        # Otherwise the smallest groups, whose figures swing most, would head the list.
        return at.fails, at.shown, at.kind in ("gain", "forgetting"), _least_harm(at)

    return sorted(setbacks, key=gravity, reverse=True)


def _tested(kind: CheckKind, place: Place) -> list[Change]:
    if kind == "calibration":
        tested = [at for metric in CALIBRATION for at in place.overall(metric)]
    else:
        tested = [at for at in place.changes if at.label and at.metric in RATES]
        if kind in ("gain", "forgetting"):
            tested += [*place.overall(), *place.overall("auroc")]
    return [at for at in tested if at.change.value is not None]


def _direction(found: Change | Setback) -> int:
    return 1 if catalogue.metric(found.metric).better == "lower" else -1


def _least_harm(found: Change | Setback) -> float:
    """That its interval allows."""
    end = found.change.low if _direction(found) > 0 else found.change.high
    return _direction(found) * (end or 0.0)


def _p_worse(found: Change) -> float:
    """Without an exact test, it is read from the side of the interval that faces no change."""
    if found.p_worse is not None:
        return found.p_worse
    normal = NormalDist()
    error = max(harm(found) - _least_harm(found), ROUNDING) / normal.inv_cdf(0.975)
    return normal.cdf(-harm(found) / error)


def _excuse(kind: CheckKind, place: Place, found: Change, criteria: GateCriteria) -> str:
    if harm(found) <= criteria.margin + ROUNDING:
        return "within the margin"
    if not place.plausible:
        return "beyond everyday variation"
    if found.metric == "ece":
        brier = place.find(found.label, "brier")
        return "the Brier score is no worse" if brier and harm(brier) <= 0 else ""
    misses = counts_misses(found.metric, found.label)
    if found.metric in RATES and not (misses and kind == "forgetting") and _is_trade(place, found):
        return "traded for fewer " + ("false flags" if misses else "missed cases")
    return ""


def _is_trade(place: Place, found: Change) -> bool:
    """A model that flags everything misses nothing, so mending it must cost some sensitivity."""
    other = place.find(found.label, RATES[found.metric == RATES[0]])
    both = place.find(found.label, "balanced_accuracy")
    if other is None or both is None or other.before.value is None or found.after.value is None:
        return False
    return (both.change.low or 0.0) > 0 and found.after.value > other.before.value
