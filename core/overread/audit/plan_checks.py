"""Holding any plan, whoever wrote it, to the catalogue."""

import math

from overread.domain import catalogue
from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan, MetricChoice, ShiftChoice

ALWAYS_WITH_LABELS = {
    "sensitivity": "Always measured: it counts the missed cases.",
    "specificity": "Always measured: it counts the false flags.",
}
ALWAYS_WITHOUT_LABELS = {"flag_rate": "Without labels, the share of cases flagged is still known."}
ALWAYS = {"flip_rate": "Always measured: it counts the decisions that each shift changes."}


def settle(plan: AuditPlan, *, labelled: bool) -> AuditPlan:
    """The plan as it will run: checked, with defaults filled in and the required metrics added."""
    metrics = [_settle_metric(choice) for choice in plan.metrics]
    if repeated := _first_repeat([choice.name for choice in metrics]):
        raise InputError(f"The metric {repeated} is given twice. Give it once.")
    chosen = {choice.name for choice in metrics}

    def missing(required: dict[str, str]) -> list[MetricChoice]:
        return [
            MetricChoice(name=name, reason=reason, chosen_by="rules", reason_by="rules")
            for name, reason in required.items()
            if name not in chosen
        ]

    first = missing(ALWAYS_WITH_LABELS if labelled else ALWAYS_WITHOUT_LABELS)
    return plan.model_copy(
        update={
            "metrics": (*first, *metrics, *missing(ALWAYS)),
            "shifts": _settle_shifts(plan.shifts),
        }
    )


def _settle_metric(choice: MetricChoice) -> MetricChoice:
    defaults = catalogue.metric(choice.name).parameters
    for name, value in choice.parameters.items():
        if name not in defaults:
            raise InputError(f"The metric {choice.name} has no parameter named {name}.")
        if not (math.isfinite(value) and 1e-3 <= value <= 1e4):
            raise InputError(f"The {name} of {choice.name} must lie between 0.001 and 10000.")
    return choice.model_copy(update={"parameters": defaults | choice.parameters})


def _settle_shifts(choices: tuple[ShiftChoice, ...]) -> tuple[ShiftChoice, ...]:
    settled: dict[str, ShiftChoice] = {}
    for choice in choices:
        info = catalogue.shift(choice.name)
        earlier = settled[choice.name].levels if choice.name in settled else ()
        levels = dict.fromkeys((*earlier, *(choice.levels or info.levels)))
        for level in levels:
            info.check_level(level)
        mild_first = tuple(sorted(levels, key=info.severity))
        settled[choice.name] = choice.model_copy(update={"levels": mild_first})
    return tuple(settled.values())


def _first_repeat(names: list[str]) -> str | None:
    return next((name for name in names if names.count(name) > 1), None)
