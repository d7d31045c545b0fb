"""A policy in words."""

from overread.domain import catalogue
from overread.domain.policy import Policy, PolicyShift
from overread.domain.sections import Section


def levels_text(entry: PolicyShift) -> str:
    info = catalogue.shift(entry.shift)
    if entry.low is None or entry.high is None:
        return ""
    return f"{info.level_text(entry.low)} to {info.level_text(entry.high)}"


def draws_text(policy: Policy) -> str:
    if not policy.shifts:
        return "The audit found no failure that a shift in training could mend, so none is applied."
    return (
        f"{policy.untouched:.0%} of the images are left untouched. Each of the others gets each "
        "shift, in this order, with the chance given and at a level drawn evenly from its range."
    )


def policy_sections(policy: Policy) -> list[Section]:
    shifts = [
        (catalogue.shift(at.shift).title, levels_text(at), f"{at.probability:.0%}", at.reason)
        for at in policy.shifts
    ]
    left_out = [(catalogue.shift(at.shift).title, at.reason) for at in policy.left_out]
    header = ("Shift", "Levels", "Chance", "Why")
    return [
        Section("Shifts to train with", header, (3, 3, 1, 5), shifts, draws_text(policy)),
        Section("Left out", ("Shift", "Why"), (3, 9), left_out),
    ]
