"""The gate's five checks, each a pure function of measured changes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from overread.domain.gate import Change, Check, CheckKind, GateCriteria, Outcome, Setback
from overread.domain.gate_wording import movement, place_of, points_text, setback_text
from overread.domain.wording import capitalised, count
from overread.repair.gate_setbacks import (
    CALIBRATION,
    ROUNDING,
    Place,
    find_setbacks,
    harm,
    is_ruled_out,
    places_of,
)

_MOST_WORTH_ASKING = 20_000
# From the half-width of a 95% interval to the distance that a test finds four times in five.
_POWER = 2.8 / 1.96


class Checked(NamedTuple):
    check: Check
    setbacks: Sequence[Setback] = ()


def gain_check(changes: Sequence[Change], criteria: GateCriteria) -> Checked:
    """On the first change, which is a balanced accuracy, and on the others of its population."""
    headline, place = changes[0], places_of(changes)[0]
    # The old population's setbacks are the forgetting check's.
    setbacks = [] if headline.population == "old" else find_setbacks("gain", [place], criteria)
    value, low = headline.change.value, headline.change.low
    text, to_settle = _balanced_text(headline), ""
    outcome: Outcome = "passed"
    if value is None or low is None:
        outcome, to_settle = "inconclusive", _more_studies(headline, 0)
    elif value <= ROUNDING:
        outcome = "failed"
        text += " That is a loss." if value < -ROUNDING else " That is no gain."
        if any((at.change.high or 0.0) < 0 for at in place.overall("brier")):
            text += " Its scores are better calibrated, but the gate asks for better decisions."
    elif low <= 0:
        outcome, to_settle = "inconclusive", _more_studies(headline, 0)
        text += " Chance could explain that."
    if failures := _failures(setbacks):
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
    lost = [at for at in judged if harm(at) > criteria.most_forgetting + ROUNDING]
    unsure = [at for at in judged if not is_ruled_out(at, criteria.margin)]
    limit, margin = points_text(criteria.most_forgetting), points_text(criteria.margin)
    sentences, to_settle = [_balanced_text(at) for at in judged], ""
    outcome: Outcome = "passed"
    if lost:
        by_chance = all((at.change.high or 0.0) >= 0 for at in lost)
        doubt = ", though chance could explain it" if by_chance else ""
        sentences.append(f"The fall is more than the {limit} allowed{doubt}.")
    if failures := _failures([at for at in setbacks if at.metric != "balanced_accuracy"]):
        sentences.append(failures)
    if lost or failures:
        outcome = "failed"
    elif not judged:
        outcome, sentences = "inconclusive", ["No old cases were tested."]
        to_settle = "Labelled cases of the kind on which it worked would settle it."
    elif unsure:
        outcome = "inconclusive"
        sentences.append(f"A fall of {margin} is not ruled out.")
        to_settle = " ".join(_more_studies(at, -criteria.margin) for at in unsure)
    criterion = (
        f"On each set of old cases, balanced accuracy falls by at most {limit}, a fall of {margin} "
        f"is ruled out, and no larger setback, such as in missed cases, is shown."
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
    text = " ".join(f"Brier score on {place_of(at)} {_went(at)}." for at in briers)
    outcome: Outcome = "passed"
    if failures := _failures(setbacks):
        outcome, text = "failed", f"{text} {failures}"
    elif not judged:
        outcome, text = "not_applicable", "There are no probabilities to judge."
    elif not all(is_ruled_out(at, criteria.margin) for at in judged):
        outcome = "inconclusive"
        text += f" A rise of {criteria.margin:g} in it or in calibration error is not ruled out."
    criterion = (
        f"No rise of over {criteria.margin:g} is shown in the Brier score, or in calibration error "
        "while the Brier score worsens."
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
    if failures := _failures(setbacks):
        outcome, text = "failed", failures
    where = "in any group of patients" if kind == "subgroups" else "under any everyday shift"
    criterion = (
        f"No rise of over {margin} in missed cases or false flags is shown {where}, unless it is "
        "traded for a larger fall in the other."
    )
    return Checked(Check(kind=kind, outcome=outcome, criterion=criterion, text=text), setbacks)


def _failures(setbacks: Sequence[Setback]) -> str:
    failed = [at for at in setbacks if at.fails]
    if not failed:
        return ""
    others = f" {count(len(failed) - 1, 'other setback')} also failed." if failed[1:] else ""
    return f"{capitalised(setback_text(failed[0]))}.{others}"


def _went(found: Change) -> str:
    return f"{'is' if found.change.not_estimable else 'went'} {movement(found)}"


def _balanced_text(found: Change) -> str:
    return f"Balanced accuracy on {place_of(found)} {_went(found)}."


def _more_studies(found: Change, bar: float) -> str:
    """How many would lift the interval's lower end above the bar, if the figure held."""
    value, low, place = found.change.value, found.change.low, place_of(found)
    if value is None or low is None:
        return f"Test studies of every class among the {place} would settle it."
    needed = found.change.n * (_POWER * (value - low) / max(value - bar, ROUNDING)) ** 2
    if needed > _MOST_WORTH_ASKING:
        return f"No practical number of {place} would settle it: try another remedy."
    step = 10 ** max(1, int(math.log10(max(needed, 1))) - 1)
    return (
        f"If that figure held, about {math.ceil(needed / step) * step:,} test studies of {place}, "
        f"in place of {found.change.n:,}, would probably settle it."
    )
