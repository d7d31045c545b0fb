"""How the shortcut checks are put, in findings and tables alike."""

from collections.abc import Sequence

from overread.domain.audit import Estimate, Finding
from overread.domain.shortcuts import Overlap, Probe, ProbeName, TraitCheck
from overread.domain.wording import capitalised, count, join, label_text

PROBE_TITLES: dict[ProbeName, str] = {
    "pasted_marker": "Pasted marker",
    "corners": "Corners and marks",
    "outside_anatomy": "Outside the anatomy",
}
SHOWN = "Shortcut:"
"""Begins the title of a finding whose cause an experiment has shown."""
_ORDER = ("predicts", "weak", "too_few", "clear")


def in_headline(finding: Finding) -> str:
    """What the model does, as surely as the finding shows it."""
    if finding.simulated:
        return "changes its decisions when a marker is burned in"
    return "follows a shortcut" if finding.title.startswith(SHOWN) else "may follow a shortcut"


def disease(label: str | None) -> str:
    return "a finding" if label is None else label_text(label)


def tendency(check: TraitCheck) -> str:
    return f"{capitalised(check.pointing)} more often have {disease(check.label)}"


def auroc_text(estimate: Estimate) -> str:
    if estimate.value is None:
        return f"not estimable: {estimate.not_estimable}"
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def per_thousand_text(estimate: Estimate) -> str:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return f"not estimable: {estimate.not_estimable}"
    value, low, high = (round(1000 * at) for at in (estimate.value, estimate.low, estimate.high))
    return f"{value:,} ({low:,} to {high:,})".replace("-", "−")


def leading(checks: Sequence[TraitCheck]) -> TraitCheck:
    """The check that speaks for a trait: that of any finding, unless only others predict."""
    if checks[0].label is None and not any(at.verdict == "predicts" for at in checks):
        return checks[0]
    return min(
        checks,
        key=lambda at: (_ORDER.index(at.verdict), at.label is not None, -(at.auroc.value or 0)),
    )


def probe_text(probe: Probe) -> str:
    if probe.turned is None:
        return f"{probe.change}."
    return (
        f"{probe.change} turned {probe.turned_by_change} of {count(probe.turned.n, 'decision')} on "
        f"{disease(probe.label)}; {probe.control}, {probe.turned_by_control}."
    )


def copies_text(overlap: Overlap) -> str:
    kinds = ((overlap.exact_groups, "exact"), (overlap.near_groups, "near"))
    found = join([f"{count(n, 'set')} of {kind} copies" for n, kind in kinds if n])
    if not found:
        return "None found."
    faults = (
        (overlap.groups_across_splits, "in more than one split"),
        (overlap.conflicting_groups, "with conflicting labels"),
    )
    return ", ".join([found, *(f"{n:,} {fault}" for n, fault in faults if n)]) + "."


def shared_text(overlap: Overlap) -> str:
    if overlap.shared_patients is None:
        return "Not checked: it needs patient ids and at least two splits."
    patients = count(overlap.patients, "patient")
    if not overlap.shared_patients:
        return f"None of {patients}."
    return (
        f"{overlap.shared_patients:,} of {patients}, with {count(overlap.shared_images, 'image')} "
        f"here; among the splits {join(list(overlap.shared_splits))}."
    )
