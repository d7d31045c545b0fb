"""A failure in the department's words: missed cases and false flags first, the metric after."""

from overread.audit.verdicts import ALPHA, ResultIndex
from overread.domain import catalogue, wording
from overread.domain.audit import CLASS_OF, Cell, Error, Result
from overread.domain.plan import CLEAN, AuditPlan
from overread_models.card import means_no_finding

_EFFECTS: dict[Error, str] = {
    "missed": "misses {}",
    "false": "falsely flags {}",
    "lost": "drops its flags for {}",
    "new": "raises new flags for {}",
}


def title(cell: Cell) -> str:
    effect = _EFFECTS[cell.error].format(wording.finding_name(cell.label))
    if cell.verdict == "worse":
        effect += " more often"
    return f"{wording.condition_text(cell.condition)}: the model {effect}"


def message(cell: Cell, others: list[Cell], results: ResultIndex, plan: AuditPlan) -> str:
    """`others` are the failing levels of the same shift in the same direction, mildest first."""
    shift = catalogue.shift(cell.shift)
    sentences = [_effect(cell, results)]
    if (floor := plan.floor(cell.label, cell.measure)) and _falls_below(floor, cell, results):
        sentences.append(f"Its {cell.measure} falls below the required {floor * 100:.10g}%.")
    if cell.plausible:
        sentences.append(f"This level is met in practice. {shift.cause}")
    elif shift.plausible is None:
        sentences.append(f"This is a fault, not everyday variation. {shift.cause}")
    else:
        sentences.append("This level is beyond everyday variation.")
    if others[0] is not cell:
        sentences.append(f"The model is already measurably worse at {_level(others[0])}.")
    worst = max(others, key=lambda other: _error_rate(other, results))
    if _error_rate(worst, results) > _error_rate(cell, results) + 1e-9:
        errors = wording.per_thousand(_error_rate(worst, results))
        kind = wording.ERROR_WORDS[cell.error].capitalize()
        sentences.append(f"{kind} reach {errors} at {_level(worst)}.")
    return " ".join(sentences)


def evidence(cell: Cell, results: ResultIndex) -> str:
    change = wording.change(cell.change, "sensitivity")
    size = wording.sample_size(cell.change)
    if is_sample := _is_sample(cell, results):
        size = f"settled on a random {size}"
    if cell.p_adjusted is None:
        kind = "flags" if cell.error == "lost" else "clear results"
        return f"The share of baseline {kind} that stand changes by {change}; {size}."
    before, after = (
        wording.figure(results[condition, cell.label, cell.measure], cell.measure)
        for condition in (CLEAN, cell.condition)
    )
    fall = f"falls from {before} to {after}, a change of {change}"
    if is_sample:
        fall = f"is {after}, a change of {change} from the same studies unchanged"
    p_value = "p < 0.001" if cell.p_adjusted < 0.001 else f"p = {cell.p_adjusted:.3f}"
    of_class = f" for {wording.label_text(cell.label)}" if means_no_finding(cell.label) else ""
    basis = "" if cell.p_adjusted < ALPHA else ", but the whole interval is beyond the limit"
    return f"{cell.measure.capitalize()}{of_class} {fall}; {size}; adjusted {p_value}{basis}."


def suspicion(cell: Cell, *, name_finding: bool) -> str:
    finding = f" for {wording.finding_name(cell.label)}" if name_finding else ""
    extra = round(-(cell.change.value or 0.0) * cell.change.n)
    errors = wording.count(extra, f"more {wording.ERROR_WORDS[cell.error].removesuffix('s')}")
    return (
        f"Unconfirmed, and in need of more cases: {wording.condition_text(cell.condition)} gave "
        f"{errors}{finding} in {wording.count(cell.change.n, 'study')}."
    )


def baseline(label: str, results: ResultIndex) -> str:
    name = wording.label_text(label)
    if (CLEAN, label, "sensitivity") not in results:
        rate = results[CLEAN, label, "flag_rate"]
        return (
            f"On unchanged images the model flags {wording.figure(rate, 'flag_rate')} for {name} "
            f"(n = {rate.n:,})."
        )
    ill, well = (results[CLEAN, label, metric] for metric in ("sensitivity", "specificity"))
    if means_no_finding(label):
        ill, well, name = well, ill, wording.finding_name(label)
    missed = f"misses {_errors(ill)} studies with {name}" if ill.n else ""
    others = "without" if ill.n else f"studies without {name}"
    flagged = f"falsely flags {_errors(well)} {others}" if well.n else ""
    parts = [part for part in (missed, flagged) if part]
    if not parts:
        return f"No study is labelled for {name}."
    gap = "" if len(parts) == 2 else " The other kind of error cannot be measured: no such cases."
    return f"On unchanged images the model {' and '.join(parts)}.{gap}"


def _level(cell: Cell) -> str:
    text = catalogue.shift(cell.shift).level_text(cell.level)
    return f"{text}, {'an everyday' if cell.plausible else 'a severe'} level"


def _errors(result: Result) -> str:
    return f"{round((1 - (result.value or 0.0)) * result.n):,} of {result.n:,}"


def _effect(cell: Cell, results: ResultIndex) -> str:
    name = wording.finding_name(cell.label)
    after = wording.per_thousand(_error_rate(cell, results))
    # A sample's own rate before the shift can be far from the baseline's, which is printed nearby.
    sample = f", in a random sample of {cell.change.n:,}" if _is_sample(cell, results) else ""
    if cell.error == "lost":
        return f"Of 1,000 studies flagged for {name}, {after} lose their flag{sample}."
    if cell.error == "new":
        return f"Of 1,000 studies not flagged for {name}, {after} gain a flag{sample}."
    before = wording.per_thousand(round(_error_rate(cell, results) + (cell.change.value or 0.0), 9))
    among = "with" if cell.error == "missed" else "without"
    return (
        f"{wording.ERROR_WORDS[cell.error].capitalize()} rise from {before} to {after} per "
        f"1,000 studies {among} {name}{sample}."
    )


def _is_sample(cell: Cell, results: ResultIndex) -> bool:
    if cell.p_adjusted is not None:
        return cell.change.n < results[CLEAN, cell.label, cell.measure].n
    rate = results[CLEAN, cell.label, "flag_rate"]
    flagged = round((rate.value or 0.0) * rate.n)
    return cell.change.n < (flagged if CLASS_OF[cell.measure] else rate.n - flagged)


def _falls_below(floor: float, cell: Cell, results: ResultIndex) -> bool:
    before, after = (results[at, cell.label, cell.measure] for at in (CLEAN, cell.condition))
    return (after.value or 0.0) < floor <= (before.value or 0.0)


def _error_rate(cell: Cell, results: ResultIndex) -> float:
    if cell.p_adjusted is None:
        return -(cell.change.value or 0.0)
    return 1 - (results[cell.condition, cell.label, cell.measure].value or 0.0)
