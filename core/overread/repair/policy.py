"""From an audit's findings to an augmentation policy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from overread.domain import catalogue
from overread.domain.audit_run import Audit
from overread.domain.catalogue import ShiftInfo
from overread.domain.errors import InputError
from overread.domain.plan import Condition
from overread.domain.policy import LeftOutShift, Policy, PolicyShift
from overread.domain.record import Record
from overread.domain.wording import join
from overread_resources import read_toml

_FAILED = ("breaks", "worse")
# A model that fails turned one way has no reason to hold when turned the other.
_BOTH_WAYS = ("rotation",)


class _Family(Record):
    draws: float
    most: float
    shifts: tuple[str, ...]


class _Rules(Record):
    untouched: float
    families: dict[str, _Family]


class _Need(NamedTuple):
    """One way in which the model failed under a shift."""

    reach: float | None
    """The level up to which to train."""
    broke_at: tuple[float | None, ...]
    reason: str


@cache
def _rules() -> _Rules:
    return _Rules(**read_toml("catalogue/policy.toml"))


def policy_from_audit(audit: Audit, allowed: Sequence[str] = ()) -> Policy:
    """`allowed` names shifts to keep although they change clinical meaning."""
    for name in allowed:
        if not catalogue.shift(name).changes_meaning:
            raise InputError(f"{name} does not change clinical meaning, so it needs no allowing.")
    needs: dict[str, list[_Need]] = defaultdict(list)
    for name, need in _needs(audit):
        needs[name].append(need)
    modality = audit.model.card.modality
    refusals = {name: _why_left_out(name, modality, allowed) for name in needs}
    shifts = []
    for family in _rules().families.values():
        names = [name for name in family.shifts if name in needs and not refusals[name]]
        probability = round(min(family.most, family.draws / max(len(names), 1)), 2)
        shifts += [_entry(catalogue.shift(name), needs[name], probability) for name in names]
    return Policy(
        audit=audit.run,
        shifts=tuple(shifts),
        untouched=_rules().untouched,
        left_out=tuple(LeftOutShift(shift=at, reason=why) for at, why in refusals.items() if why),
    )


def _why_left_out(name: str, modality: str, allowed: Sequence[str]) -> str | None:
    if catalogue.shift(name).spoils_anatomy(modality) and name not in allowed:
        return "It changes what the image means, so a model should not be taught to accept it."
    if not any(name in family.shifts for family in _rules().families.values()):
        return "It acts on the scanner's own values, and training works on finished images."
    return None


def _needs(audit: Audit) -> Iterator[tuple[str, _Need]]:
    for info, levels in _failures(audit):
        first, reach = levels[0], _reach(audit, info, levels)
        reason = f"The model failed at {info.level_text(first)}." if info.has_levels else ""
        if not info.steps:
            yield info.name, _Need(reach, (first,), reason or "The model failed under it.")
            continue
        for name, level in info.steps_at(reach or 0.0):
            yield name, _Need(level, (), f"It is part of a scenario that failed: {info.title}.")
    for finding in audit.findings:
        if (finding.kind, finding.subject) == ("shortcut", "pasted_marker"):
            text = catalogue.shift("burned_in_text")
            assert text.plausible
            yield text.name, _Need(text.plausible[1], (), "The model follows a pasted marker.")


def _failures(audit: Audit) -> Iterator[tuple[ShiftInfo, list[float | None]]]:
    """For each shift and direction, the levels that failed, from the first that broke."""
    failed: dict[tuple[str, bool], dict[float | None, bool]] = defaultdict(dict)
    for cell in audit.cells:
        if cell.verdict in _FAILED:
            upward = (cell.level or 0) > (catalogue.shift(cell.shift).identity or 0)
            levels = failed[cell.shift, upward]
            levels[cell.level] = levels.get(cell.level, False) or cell.verdict == "breaks"
    for (name, _), levels in failed.items():
        info = catalogue.shift(name)
        broken = [level for level, breaks in levels.items() if breaks]
        yield info, sorted(broken or levels, key=info.severity)


def _reach(audit: Audit, info: ShiftInfo, failed: list[float | None]) -> float | None:
    """One failing level past the first, so that the first lies well inside what is trained on,
    and as far as is met in practice. Going further costs accuracy on ordinary images."""
    modality = audit.model.card.modality
    plausible = [
        level
        for level in failed
        if audit.plan.is_plausible(Condition(shift=info.name, level=level), modality)
    ]
    return max([*failed[:2], *plausible], key=info.severity)


def _entry(info: ShiftInfo, needs: list[_Need], probability: float) -> PolicyShift:
    low = high = None
    if info.identity is not None:
        levels = [info.identity, *(need.reach for need in needs if need.reach is not None)]
        if info.name in _BOTH_WAYS:
            levels += [-level for level in levels]
        low, high = min(levels), max(levels)
    broke_at = tuple(level for need in needs for level in need.broke_at)
    reason = " ".join(dict.fromkeys(need.reason for need in needs))
    if len(broke_at) > 1:
        reason = f"The model failed at {join([info.level_text(at) for at in broke_at])}."
    return PolicyShift(
        shift=info.name,
        probability=probability,
        low=low,
        high=high,
        broke_at=broke_at,
        reason=reason,
    )
