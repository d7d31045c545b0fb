"""A user's overruling of a proposed plan, as in "drop JPEG and add motion blur"."""

import re

from overread.assistant import terms
from overread.domain.plan import AuditPlan, MetricChoice, ShiftChoice

_DROP = r"drop|remove|without|leave out|take out|skip|exclude|no|don.?t (?:test|include|measure)"
_ADD = r"add|include|also (?:test|measure)|put in"
_ASKED, _EDITED = "Asked for by the user.", "The user then edited the plan."


def is_unclear(text: str) -> bool:
    """Guessing at "don't drop" or "all except" could do the opposite."""
    return bool(terms.search(r"(don.?t|do not|never) (drop|remove|add)|except|keep only", text))


def amended(plan: AuditPlan, text: str, modality: str | None) -> AuditPlan | None:
    """None if the text changes nothing."""
    shifts = {choice.name: choice for choice in plan.shifts}
    metrics = {choice.name: choice for choice in plan.metrics}
    _, *parts = re.split(rf"\b({_DROP}|{_ADD})\b", text, flags=re.IGNORECASE)
    for verb, words in zip(parts[::2], parts[1::2], strict=True):
        adds = re.fullmatch(_ADD, verb, re.IGNORECASE)
        for name in (*terms.shifts_in(words, modality), *terms.scenarios_in(f"scenario {words}")):
            shifts.setdefault(name, ShiftChoice(name=name, reason=_ASKED))
            shifts = shifts if adds else {at: shifts[at] for at in shifts if at != name}
        for name in terms.metrics_in(words):
            metrics.setdefault(name, MetricChoice(name=name, reason=_ASKED))
            metrics = metrics if adds else {at: metrics[at] for at in metrics if at != name}
    changes = {"shifts": tuple(shifts.values()), "metrics": tuple(metrics.values())}
    if (changed := plan.model_copy(update=changes)) == plan:
        return None
    note = f"{plan.planner_note.removesuffix(_EDITED).strip()} {_EDITED}".strip()
    return changed.model_copy(update={"planner_note": note})
