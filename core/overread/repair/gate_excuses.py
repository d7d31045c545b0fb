"""Why a setback that is beyond chance need not fail its check."""

from overread.domain.gate import Change, CheckKind, GateCriteria
from overread.domain.gate_wording import counts_misses
from overread.repair.gate_places import (
    CALIBRATION,
    RATES,
    ROUNDING,
    Place,
    harm,
    is_ruled_out,
    least_harm,
)

UNSETTLED = "it may be traded for a gain: too few cases to tell"
FOR_DECISIONS = "traded for better decisions"
# On the cases for which the model was chosen, a missed case counts for more.
_WEIGHT_OF_AN_OLD_MISS = 2
_NEAR_CHANCE = 0.55


def excuse_for(kind: CheckKind, place: Place, found: Change, criteria: GateCriteria) -> str:
    if harm(found) <= criteria.margin + ROUNDING:
        return "within the margin"
    if not place.plausible:
        return "beyond everyday variation"
    if found.metric in CALIBRATION:
        return _of_calibration(place, found)
    return _of_a_rate(kind, place, found) if found.metric in RATES else ""


def old_misses_are_paid_for(place: Place, found: Change) -> bool:
    """Even if they rose by as much as their interval allows."""
    relief = -harm(_other_rate(place, found))
    return _gains(place, found) and is_ruled_out(found, relief / _WEIGHT_OF_AN_OLD_MISS)


def _of_calibration(place: Place, found: Change) -> str:
    brier = place.find(found.label, "brier")
    if found.metric == "ece" and brier and least_harm(brier) <= 0:
        return "the Brier score is not shown to be worse"
    # Drawing the classes equally often lifts the scores of a rare finding.
    return FOR_DECISIONS if _gains(place, found) else ""


def _of_a_rate(kind: CheckKind, place: Place, found: Change) -> str:
    """A model that flags everything misses nothing, so mending it must cost some sensitivity."""
    other, misses = _other_rate(place, found), counts_misses(found.metric, found.label)
    weight = _WEIGHT_OF_AN_OLD_MISS if misses and kind == "forgetting" else 1
    outweighed = -harm(other) > weight * harm(found) + ROUNDING
    is_trade = outweighed and (found.after.value or 0.0) > (other.before.value or 0.0)
    if is_trade and _gains(place, found):
        return "traded for fewer " + ("false flags" if misses else "missed cases")
    if is_trade or (place.whole and (outweighed or _follows(place.whole, place, found))):
        return UNSETTLED
    if kind == "audit" and not misses and _was_guessing(place, found):
        return "the original was no better than chance there, and missed more"
    return ""


def _was_guessing(place: Place, found: Change) -> bool:
    """A model that a shift has silenced raises no false flags, and that is no merit."""
    balanced = place.find(found.label, "balanced_accuracy")
    if balanced is None or balanced.before.value is None:
        return False
    return balanced.before.value <= _NEAR_CHANCE and harm(balanced) <= ROUNDING


def _follows(whole: Place, group: Place, found: Change) -> bool:
    """The whole made this trade, and the group has too few cases to show that it lost by it."""
    same = whole.find(found.label, found.metric)
    balanced = group.find(found.label, "balanced_accuracy")
    traded = bool(same and least_harm(same) > 0 and _gains(whole, same))
    return traded and not (balanced and least_harm(balanced) > 0)


def _other_rate(place: Place, found: Change) -> Change:
    other = place.find(found.label, RATES[found.metric == RATES[0]])
    assert other, "the two rates are measured together"
    return other


def _gains(place: Place, found: Change) -> bool:
    balanced = place.find(found.label, "balanced_accuracy")
    return bool(balanced and (balanced.change.low or 0.0) > 0)
