"""Planning from the selection rules alone."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar

from overread.audit.error_costs import ErrorCosts
from overread.audit.plan_checks import settle
from overread.audit.reading import Reading, read_brief
from overread.audit.rules import selection_rules
from overread.domain import catalogue
from overread.domain.plan import AuditPlan, Brief, MetricChoice, ShiftChoice

Choice = TypeVar("Choice", MetricChoice, ShiftChoice)


def plan_by_rules(brief: Brief, note: str) -> AuditPlan:
    rules = selection_rules()
    reading = read_brief(brief)
    costs = reading.costs or ErrorCosts("equal")
    shifts = in_turns([linked_shifts(name, reading) for name in reading.stated])
    scenarios = list(linked_scenarios(reading.stated, reading).values())
    shifts = shifts[: rules.most_shifts - len(scenarios)]
    if len(shifts) < rules.usual_shifts:
        shifts = distinct([*shifts, *general_shifts(reading)])[: rules.usual_shifts]
    plan = AuditPlan(
        context=brief.context,
        planner="rules",
        planner_note=note,
        worse_error=costs.worse,
        metrics=tuple(metrics_for(brief, reading.stated, costs)),
        shifts=(*shifts, *scenarios),
    )
    return settle(plan, labelled=brief.labelled)


def linked_shifts(topic: str, reading: Reading) -> list[ShiftChoice]:
    """What a circumstance calls for, most important first; nothing for any other topic."""
    circumstance = selection_rules().circumstances.get(topic)
    links = circumstance.shifts if circumstance else {}
    return [
        shift_choice(name, reason)
        for name, reason in links.items()
        if name in reading.possible_shifts
    ]


def linked_scenarios(topics: Iterable[str], reading: Reading) -> dict[str, ShiftChoice]:
    """By the circumstance that first calls for each, up to the most that a plan may hold."""
    rules = selection_rules()
    called_by: dict[str, str] = {}
    for topic in topics:
        names = rules.circumstances[topic].scenarios if topic in rules.circumstances else ()
        fitting = [name for name in names if reading.modality in catalogue.shift(name).modalities]
        if fitting:
            called_by.setdefault(fitting[0], topic)
    return {
        topic: shift_choice(name, f"{catalogue.shift(name).cause} Several changes come at once.")
        for name, topic in list(called_by.items())[: rules.most_scenarios]
    }


def general_shifts(reading: Reading) -> list[ShiftChoice]:
    modality = selection_rules().modalities[reading.modality]
    return [
        shift_choice(name, f"A routine check for {modality.title}. {catalogue.shift(name).cause}")
        for name in modality.general
        if name in reading.possible_shifts
    ]


def shift_choice(name: str, reason: str) -> ShiftChoice:
    return ShiftChoice(name=name, reason=reason, chosen_by="rules", reason_by="rules")


def metrics_for(brief: Brief, topics: Iterable[str], costs: ErrorCosts) -> list[MetricChoice]:
    return distinct(
        metric_choice(name, reason, costs)
        for need in metric_needs(brief, topics, costs)
        for name, reason in selection_rules().metric_rules[need].metrics.items()
    )


def metric_needs(brief: Brief, topics: Iterable[str], costs: ErrorCosts) -> list[str]:
    """The names of the metric rules that apply."""
    rules = selection_rules()
    if not brief.labelled:
        return ["unlabelled"]
    needs = ["labelled"]
    if brief.task == "multilabel" and len(brief.findings) != 1:
        needs.append("multi_label")
    if costs.worse != "equal":
        needs.append(costs.worse)
    if costs.miss_cost is not None:
        needs.append("stated_costs")
    needs += [topic for topic in topics if topic in rules.metric_rules]
    # A test set is often enriched, so a description of rare disease outranks its prevalence.
    if "imbalanced" not in needs:
        if brief.prevalence is None:
            needs.append("unknown_balance")
        else:
            needs.append("imbalanced" if brief.prevalence < rules.rare_below else "balanced")
    return needs


def metric_choice(name: str, reason: str, costs: ErrorCosts) -> MetricChoice:
    default = selection_rules().default_beta
    beta = {"miss": default, "false_flag": 1 / default, "equal": 1.0}[costs.worse]
    if costs.miss_cost is not None:
        # F-beta counts a miss as beta squared false flags.
        beta = round(math.sqrt(costs.miss_cost), 3)
    values = {"beta": beta, "miss_cost": costs.miss_cost or 1.0}
    return MetricChoice(
        name=name,
        parameters={key: values[key] for key in catalogue.metric(name).parameters},
        reason=reason,
        chosen_by="rules",
        reason_by="rules",
    )


def in_turns(lists: Sequence[Sequence[ShiftChoice]]) -> list[ShiftChoice]:
    """Each list's first, then each one's second, so that a cap leaves no circumstance out."""
    return distinct(choice for turn in zip_longest(*lists) for choice in turn if choice)


def distinct(choices: Iterable[Choice]) -> list[Choice]:
    first: dict[str, Choice] = {}
    for choice in choices:
        first.setdefault(choice.name, choice)
    return list(first.values())
