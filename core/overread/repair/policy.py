"""From an audit's findings to an augmentation policy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from overread.domain import catalogue
from overread.domain.audit import Cell
from overread.domain.audit_run import Audit
from overread.domain.catalogue import ShiftInfo
from overread.domain.errors import InputError
from overread.domain.policy import ANY_CROP, LeftOutShift, Policy, PolicyShift
from overread.domain.record import Record
from overread.domain.wording import join
from overread_resources import read_toml

_FAILED = ("breaks", "worse")
# A model that fails turned one way has no reason to hold when turned the other.
_BOTH_WAYS = ("rotation",)


class _Family(Record):
    draws: float
    most: float
    keeps_detail: bool = False
    shifts: tuple[str, ...]


class _Rules(Record):
    untouched: float
    lesser: float
    families: dict[str, _Family]


class _Need(NamedTuple):
    """One way in which the model failed under a shift."""

    reach: float | None
    """The level up to which to train."""
    is_pressing: bool
    """It failed at a level that is met in practice."""
    broke_at: tuple[float | None, ...]
    reason: str


@cache
def _rules() -> _Rules:
    return _Rules(**read_toml("catalogue/policy.toml"))


def check_allowed(allowed: Sequence[str]) -> None:
    for name in allowed:
        if not catalogue.shift(name).changes_meaning:
            raise InputError(f"{name} does not change clinical meaning, so it needs no allowing.")


def policy_from_audit(audit: Audit, allowed: Sequence[str] = ()) -> Policy:
    """`allowed` names shifts to keep although they change clinical meaning."""
    check_allowed(allowed)
    needs: dict[str, list[_Need]] = defaultdict(list)
    for name, need in _needs(audit):
        needs[name].append(need)
    modality = audit.model.card.modality
    refusals = {name: _why_left_out(name, modality, allowed) for name in needs}
    shifts = []
    for family in _rules().families.values():
        names = [name for name in family.shifts if name in needs and not refusals[name]]
        weights = [
            1 if any(need.is_pressing for need in needs[name]) else _rules().lesser
            for name in names
        ]
        for name, weight in zip(names, weights, strict=True):
            probability = weight * min(family.most, family.draws / sum(weights))
            shifts.append(_entry(catalogue.shift(name), needs[name], probability))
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
    for cells in _sweeps(audit):
        info, need = catalogue.shift(cells[0].shift), _need(cells, audit.plan.tolerance)
        if need and info.steps:
            reason = f"It is part of the scenario '{info.title}', which did not hold."
            for name, level in info.steps_at(need.reach or 0.0):
                yield name, _Need(level, need.is_pressing, (), reason)
        elif need:
            yield info.name, need
    for finding in audit.findings:
        if (finding.kind, finding.subject) == ("shortcut", "pasted_marker"):
            text = catalogue.shift("burned_in_text")
            assert text.plausible
            yield (
                text.name,
                _Need(text.plausible[1], True, (), "The model follows a pasted marker."),
            )


def _sweeps(audit: Audit) -> Iterator[list[Cell]]:
    """For each shift and direction, its cells from mild to severe."""
    sweeps: dict[tuple[str, bool], list[Cell]] = defaultdict(list)
    for cell in audit.cells:
        upward = (cell.level or 0) > (catalogue.shift(cell.shift).identity or 0)
        sweeps[cell.shift, upward].append(cell)
    for (name, _), cells in sweeps.items():
        severity = catalogue.shift(name).severity
        yield sorted(cells, key=lambda cell: severity(cell.level))


def _need(sweep: list[Cell], tolerance: float) -> _Need | None:
    """A small audit proves little, so a measured fall counts even if it may be chance."""
    falls = [(cell, -(cell.change.value or 0)) for cell in sweep if cell.verdict != "holds"]
    failed = [cell for cell, fall in falls if cell.verdict in _FAILED or fall > tolerance]
    if not failed:
        doubtful = [cell for cell, fall in falls if fall > tolerance / 2]
        reason = "The audit could not show that the model holds."
        return _Need(doubtful[0].level, False, (), reason) if doubtful else None
    broke_at = next((cell for cell in failed if cell.verdict == "breaks"), failed[0]).level
    is_pressing = any(cell.plausible for cell in failed)
    reach = next((cell for cell in failed if not cell.plausible), failed[-1])
    # A weakness that practice will meet is worth training well beyond, unless findings get lost.
    if is_pressing and any(
        reach.shift in at.shifts for at in _rules().families.values() if at.keeps_detail
    ):
        reach = failed[-1]
    furthest = max(reach.level, broke_at, key=catalogue.shift(reach.shift).severity)
    return _Need(furthest, is_pressing, (broke_at,), "")


def _entry(info: ShiftInfo, needs: list[_Need], probability: float) -> PolicyShift:
    low = high = None
    if info.identity is not None:
        levels = [info.identity, *(need.reach for need in needs if need.reach is not None)]
        if info.name in _BOTH_WAYS:
            levels += [-level for level in levels]
        low, high = min(levels), max(levels)
    broke_at = tuple(level for need in needs for level in need.broke_at)
    where = (
        f"at {join([info.level_text(at) for at in broke_at])}" if low is not None else "under it"
    )
    reasons = [f"The model did worse {where}."] * bool(broke_at) + [need.reason for need in needs]
    reasons += ["It is trained as a crop of any shape and place."] * (info.name == ANY_CROP)
    return PolicyShift(
        shift=info.name,
        probability=round(probability, 2),
        low=low,
        high=high,
        broke_at=broke_at,
        reason=" ".join(filter(None, dict.fromkeys(reasons))),
    )
