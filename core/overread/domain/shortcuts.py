"""What gives the label away besides the disease, and whether the model follows it."""

from typing import Literal

from overread.domain.audit import FALSE_FINDING_SHARES, Estimate, Finding
from overread.domain.record import Record

_SHARE = FALSE_FINDING_SHARES["shortcuts"]
TRAITS_ALPHA, FOLLOWING_ALPHA, PROBES_ALPHA = 0.5 * _SHARE, 0.2 * _SHARE, 0.3 * _SHARE

Story = Literal["view", "source", "exposure", "framing", "marks", "patient"]
"""Traits that usually go together, and make one finding."""
ProbeName = Literal["pasted_marker", "corners", "outside_anatomy"]


class Following(Record):
    """Within each class, studies whose trait points to the finding against the rest."""

    score_auroc_without: Estimate
    """Among studies without the finding; 0.5 if the score ignores the trait."""
    score_auroc_with: Estimate
    extra_flags_without: Estimate
    extra_flags_with: Estimate
    verdict: Literal["follows", "not_shown", "too_few"]


class TraitCheck(Record):
    trait: str
    title: str
    story: Story
    label: str | None
    """None for any finding."""
    auroc: Estimate
    """Of the trait alone. Unless it is fitted, in the direction that makes it 0.5 or more."""
    fitted: bool = False
    """Several values were combined, with cross-validation by patient."""
    p_value: float | None = None
    verdict: Literal["predicts", "weak", "clear", "too_few"]
    pointing: str = ""
    """The studies that more often have the finding, such as "darker images"."""
    share_with: float | None = None
    """Of the studies with the finding, the share that are such."""
    share_without: float | None = None
    zone: tuple[int, int] | None = None
    """Of a mark: its row and column in the grid of `domain.traits`."""
    following: Following | None = None


class Probe(Record):
    """One change to the images that should not matter, against a control."""

    name: ProbeName
    label: str | None = None
    verdict: Literal["follows", "disturbed", "clear", "too_few", "not_run"]
    """`disturbed`: it reacts, but falls short of one of the signs of a shortcut."""
    change: str
    """What was done to the images, or why nothing was."""
    control: str = ""
    place: str = ""
    """Where the marker or mark was, if it was one."""
    may_take_anatomy: bool = False
    """Nothing shows that the part which was changed lies outside the anatomy."""
    turned: Estimate | None = None
    """The share of decisions that it turns, less the control's."""
    turned_by_change: int = 0
    turned_by_control: int = 0
    raises_score: bool | None = None
    """None where it was tried both ways."""
    p_value: float | None = None


class Copies(Record):
    """Images that are one picture."""

    cases: tuple[str, ...]
    """Pseudonyms."""
    exact: bool
    splits: tuple[str, ...]
    labels_conflict: bool


class Overlap(Record):
    images: int
    """Those searched for exact copies."""
    compared: int
    """Those searched for near copies too."""
    exact_groups: int
    near_groups: int
    conflicting_groups: int
    groups_across_splits: int
    copies: tuple[Copies, ...]
    """The first of the groups, gravest first."""
    patients: int
    """Those with an id."""
    shared_patients: int | None
    """None if there are not two splits, or no patient ids."""
    shared_images: int = 0
    shared_splits: tuple[str, ...] = ()


class Shortcuts(Record):
    traits: tuple[TraitCheck, ...] = ()
    probes: tuple[Probe, ...] = ()
    overlap: Overlap | None = None
    notes: tuple[str, ...] = ()
    """What was not checked, and why."""
    findings: tuple[Finding, ...] = ()
