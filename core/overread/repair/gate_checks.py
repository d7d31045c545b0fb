"""The gate's five checks, each a pure function of measured changes."""

from collections.abc import Sequence
from typing import NamedTuple

from overread.domain.gate import Change, Check, CheckKind, GateCriteria, Outcome, Setback
from overread.domain.gate_wording import counts_misses, place_of, points_text
from overread.domain.wording import count
from overread.repair.gate_excuses import FOR_DECISIONS, old_misses_are_paid_for
from overread.repair.gate_places import CALIBRATION, ROUNDING, Place, harm, is_ruled_out, places_of
from overread.repair.gate_sentences import (
    balanced_text,
    failures_text,
    missed_text,
    more_studies,
    unsettled_text,
    went,
)
from overread.repair.gate_setbacks import find_setbacks, forgets

_MORE_OF_BOTH = "More test studies, with the finding and without, would settle it."


class Checked(NamedTuple):
    check: Check
    setbacks: Sequence[Setback] = ()


def gain_check(changes: Sequence[Change], criteria: GateCriteria) -> Checked:
    """On the first change, which is a balanced accuracy, and on the others of its population."""
    headline, place = changes[0], places_of(changes)[0]
    # The old population's setbacks are the forgetting check's.
    setbacks = [] if headline.population == "old" else find_setbacks("gain", [place], criteria)
    value, low = headline.change.value, headline.change.low
    text, to_settle = balanced_text(headline), ""
    outcome: Outcome = "passed"
    if value is None or low is None:
        outcome, to_settle = "inconclusive", more_studies(headline, 0)
    elif value <= ROUNDING:
        outcome = "failed"
        text += " That is a loss." if value < -ROUNDING else " That is no gain."
        if any((at.change.high or 0.0) < 0 for at in place.overall("brier")):
            text += " Its scores are better calibrated, but the gate asks for better decisions."
    elif low <= 0:
        outcome, to_settle = "inconclusive", more_studies(headline, 0)
        text += " Chance could explain that."
    elif unsettled := unsettled_text(setbacks):
        outcome, text, to_settle = "inconclusive", f"{text} {unsettled}", _MORE_OF_BOTH
    if failures := failures_text(setbacks):
        outcome, text, to_settle = "failed", f"{text} {failures}", ""
    criterion = (
        "Balanced accuracy rises, with its whole 95% interval above zero, and no setback of over "
        f"{points_text(criteria.margin)} is shown there, unless it is traded for a larger gain."
    )
    check = Check(kind="gain", outcome=outcome, criterion=criterion, text=text, to_settle=to_settle)
    return Checked(check, setbacks)


def forgetting_check(changes: Sequence[Change], criteria: GateCriteria) -> Checked:
    """Each split of the old population is judged by itself."""
    places = places_of([at for at in changes if at.population == "old"])
    setbacks = find_setbacks("forgetting", places, criteria)
    judged = [at for place in places for at in place.overall()]
    lost = [at for at in judged if forgets(at, criteria)]
    unsure = [at for at in judged if not is_ruled_out(at, criteria.margin)]
    limit, margin = points_text(criteria.most_forgetting), points_text(criteria.margin)
    sentences, to_settle = [balanced_text(at) for at in judged], ""
    outcome: Outcome = "passed"
    if lost:
        by_chance = all((at.change.high or 0.0) >= 0 for at in lost)
        doubt = ", though chance could explain it" if by_chance else ""
        sentences.append(f"The fall is more than the {limit} allowed{doubt}.")
    if failures := failures_text([at for at in setbacks if at.metric != "balanced_accuracy"]):
        sentences.append(failures)
    if lost or failures:
        outcome = "failed"
    elif not judged:
        outcome, sentences = "inconclusive", ["No old cases were tested."]
        to_settle = "Labelled cases of the kind on which it worked would settle it."
    elif unsure:
        outcome = "inconclusive"
        sentences.append(f"A fall of {margin} is not ruled out.")
        to_settle = " ".join(more_studies(at, -criteria.margin) for at in unsure)
    elif unsettled := unsettled_text(setbacks):
        outcome, to_settle = "inconclusive", _MORE_OF_BOTH
        sentences.append(unsettled)
    elif missed := [at for place in places for at in _may_miss_more(place, criteria.margin)]:
        outcome = "inconclusive"
        sentences.append(missed_text(missed[0]))
        to_settle = "More old test studies with the finding would settle it."
    criterion = (
        f"On each set of old cases, balanced accuracy falls by at most {limit}, a fall of {margin} "
        "is ruled out, and no larger setback is shown unless it is traded for a gain. Missed cases "
        "may rise by more only if false flags fall by twice as many points."
    )
    text = " ".join(sentences)
    return Checked(
        Check(
            kind="forgetting", outcome=outcome, criterion=criterion, text=text, to_settle=to_settle
        ),
        setbacks,
    )


def subgroup_check(groups: Sequence[Place], criteria: GateCriteria) -> Checked:
    why_none = "Nothing that is known of the test patients divides them into groups."
    return _safeguard("subgroups", groups, criteria, "group", why_none)


def audit_check(shifts: Sequence[Place], criteria: GateCriteria) -> Checked:
    why_none = "No shift that is met in practice was tested."
    return _safeguard("audit", shifts, criteria, "everyday shift", why_none)


def calibration_check(changes: Sequence[Change], criteria: GateCriteria) -> Checked:
    places = places_of(changes)
    setbacks = find_setbacks("calibration", places, criteria)
    judged = [at for place in places for metric in CALIBRATION for at in place.overall(metric)]
    briers = [at for at in judged if at.metric == "brier"]
    text = " ".join(f"Brier score on {place_of(at)} {went(at)}." for at in briers)
    traded = {at.subject for at in setbacks if at.excuse == FOR_DECISIONS}
    if traded:
        text += " Its decisions are better, but its scores are worse as probabilities."
    outcome: Outcome = "passed"
    if failures := failures_text(setbacks):
        outcome, text = "failed", f"{text} {failures}"
    elif not judged:
        outcome, text = "not_applicable", "There are no probabilities to judge."
    elif not all(is_ruled_out(at, criteria.margin) or place_of(at) in traded for at in judged):
        outcome = "inconclusive"
        text += f" A rise of {criteria.margin:g} in it or in calibration error is not ruled out."
    criterion = (
        f"No rise of over {criteria.margin:g} is shown in the Brier score, or in calibration error "
        "with a worse Brier score, unless balanced accuracy there is shown to rise."
    )
    check = Check(kind="calibration", outcome=outcome, criterion=criterion, text=text)
    return Checked(check, setbacks)


def not_checked(kind: CheckKind, why: str) -> Checked:
    return Checked(Check(kind=kind, outcome="not_applicable", criterion="", text=why))


def _safeguard(
    kind: CheckKind, places: Sequence[Place], criteria: GateCriteria, noun: str, why_none: str
) -> Checked:
    setbacks, margin = find_setbacks(kind, places, criteria), points_text(criteria.margin)
    judged = [at for at in places if at.plausible]
    if not judged:
        return Checked(not_checked(kind, why_none).check, setbacks)
    clear = sum(all(is_ruled_out(at, criteria.margin) for at in of.overall()) for of in judged)
    outcome: Outcome = "passed" if clear == len(judged) else "inconclusive"
    text = (
        f"Nothing failed. A fall of {margin} in balanced accuracy is ruled out for {clear:,} of "
        f"{count(len(judged), noun)}."
    )
    if failures := failures_text(setbacks):
        outcome, text = "failed", failures
    elif unsettled := unsettled_text(setbacks):
        outcome, text = "inconclusive", f"{text} {unsettled}"
    where = "in any group of patients" if kind == "subgroups" else "under any everyday shift"
    criterion = (
        f"No rise of over {margin} in missed cases or false flags is shown {where}, unless it is "
        "traded for a larger fall in the other."
    )
    return Checked(Check(kind=kind, outcome=outcome, criterion=criterion, text=text), setbacks)


def _may_miss_more(place: Place, margin: float) -> list[Change]:
    """Balanced accuracy can hide a trade of missed cases for false flags."""
    misses = [at for at in place.changes if at.label and counts_misses(at.metric, at.label)]
    unpaid = [at for at in misses if not old_misses_are_paid_for(place, at)]
    risen = [at for at in unpaid if harm(at) > margin + ROUNDING]
    if misses[1:]:
        # Among several findings a rare one is bound to swing, so its interval must agree.
        return [at for at in risen if (at.change.high or 0.0) < 0]
    return risen or [at for at in unpaid if not is_ruled_out(at, 2 * margin)]
