"""From the checks to the gate's verdict, and its headline and summary."""

from collections.abc import Sequence

from overread.domain.gate import (
    Change,
    Check,
    CheckKind,
    Gate,
    GateCriteria,
    GateVerdict,
    Setback,
)
from overread.domain.gate_wording import (
    CHECK_WORDS,
    POPULATION_WORDS,
    criteria_text,
    more_missed,
    setback_text,
)
from overread.domain.wording import count, join
from overread.repair.gate_checks import Checked
from overread.repair.gate_places import ROUNDING, harm
from overread.repair.gate_setbacks import gravest_first

_REQUIRED: tuple[CheckKind, ...] = ("gain", "forgetting")
_FAULTS: dict[CheckKind, str] = {
    "forgetting": "is worse on the old cases",
    "subgroups": "is worse for a group of patients",
    "calibration": "is worse calibrated",
    "audit": "is worse under a shift that is met in practice",
}


def verdict_of(checks: Sequence[Check]) -> GateVerdict:
    if any(check.outcome == "failed" for check in checks):
        return "rejected"
    return "inconclusive" if _unmet(checks) else "accepted"


def _unmet(checks: Sequence[Check]) -> list[CheckKind]:
    """Forgetting does not apply to a tool that will never meet old cases."""
    met = {at.kind for at in checks if at.outcome == "passed" or _is_waived(at)}
    return [kind for kind in _REQUIRED if kind not in met]


def _is_waived(check: Check) -> bool:
    return (check.kind, check.outcome) == ("forgetting", "not_applicable")


def conclude(
    checked: Sequence[Checked],
    changes: Sequence[Change],
    criteria: GateCriteria,
    notes: Sequence[str] = (),
) -> Gate:
    """The first change is the one on which the gain was judged."""
    checks = tuple(each.check for each in checked)
    worse = gravest_first([at for each in checked for at in each.setbacks])
    verdict = verdict_of(checks)
    eased = f" Criteria: {criteria_text(criteria).lower()}" * criteria.is_eased
    return Gate(
        verdict=verdict,
        headline=_headline(verdict, checks, changes[0], more_missed(worse)),
        summary=_summary(verdict, checks, worse) + eased,
        criteria=criteria,
        checks=checks,
        changes=tuple(changes),
        worse=tuple(worse),
        notes=tuple(notes),
    )


def _headline(
    verdict: GateVerdict, checks: Sequence[Check], gain: Change, missed: Sequence[Setback]
) -> str:
    where = f"the {POPULATION_WORDS[gain.population]}"
    if verdict == "accepted":
        unsaid = gain.population == "old" or any(map(_is_waived, checks))
        kept = "" if unsaid else ", and holds on the old cases"
        if missed:
            on_old = any(at.kind == "forgetting" for at in missed)
            kept = f", but misses more {'of the old cases' if on_old else 'cases'}"
        return f"Passed the gate: the candidate is better on {where}{kept}"
    if verdict == "rejected":
        faults = _FAULTS | {"gain": f"{_gain_fault(gain)} on {where}"}
        failed = (faults[at.kind] for at in checks if at.outcome == "failed")
        return f"Rejected: the candidate {next(failed)}"
    doubts = {"gain": f"is better on {where}", "forgetting": "holds on the old cases"}
    unsure = [doubts[kind] for kind in _unmet(checks)]
    return f"Too few cases to tell whether the candidate {join(unsure)}"


def _gain_fault(gain: Change) -> str:
    if harm(gain) < -ROUNDING:
        return "gains at too high a price"
    return "is worse" if (gain.change.high or 0.0) < 0 else "is no better"


def _summary(verdict: GateVerdict, checks: Sequence[Check], worse: Sequence[Setback]) -> str:
    if verdict == "rejected":
        first, *others = (at for at in checks if at.outcome == "failed")
        also = join([CHECK_WORDS[at.kind].lower() for at in others])
        return first.text + (f" It also failed on: {also}." if also else "")
    told = [at for at in checks if at.kind in _REQUIRED]
    sentences = list(dict.fromkeys(at.text for at in told))
    sentences += [at.to_settle for at in told if at.to_settle]
    if shown := [at for at in worse if at.shown]:
        among = f" ({count(len(shown), 'setback')} shown in all)" if shown[1:] else ""
        place = 0 if more_missed(shown) else len(sentences)
        why = f" ({shown[0].excuse})" * bool(shown[0].excuse)
        sentences.insert(place, f"It has a price{among}: {setback_text(shown[0])}{why}.")
    still_open = [CHECK_WORDS[at.kind] for at in checks if at.outcome == "inconclusive"]
    if verdict == "accepted" and still_open:
        names = join([name.lower() for name in still_open])
        sentences.append(f"There were too few cases to rule out a setback in: {names}.")
    return " ".join(sentences)
