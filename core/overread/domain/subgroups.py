"""How a model does within each kind of patient, view, scanner and site."""

from dataclasses import dataclass

from overread.domain.audit import Error, Estimate, Finding, Verdict
from overread.domain.columns import Coded
from overread.domain.record import Record

FEWEST_PATIENTS = 5
"""No value that fewer share is ever shown, and no smaller slice is searched."""
RARE = "rare values"


@dataclass(frozen=True, eq=False)
class Factor:
    """One way of dividing the studies."""

    name: str
    """Such as "sex" or "age", or a column's name."""
    groups: Coded
    """For each study. The values are all used, and in the order in which they are shown."""
    spans: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """Of bands: runs of neighbours, such as "65 or over", each with its name and its codes."""
    searched: bool = True
    """For the worst slice."""


class GroupFigure(Estimate):
    factor: str
    group: str
    label: str
    metric: str


class Slice(Record):
    """Studies of one group, or of two at once, against all the others."""

    description: str
    groups: dict[str, str]
    """By factor."""
    label: str
    error: Error
    within: Estimate
    """The share of the studies that can suffer that error which do."""
    rest: Estimate
    gap: Estimate
    p_adjusted: float
    verdict: Verdict
    """`inconclusive` unless it is beyond chance."""
    beyond_chance: bool


class PassedOver(Record):
    column: str
    reason: str


class Subgroups(Record):
    findings: tuple[Finding, ...] = ()
    columns_asked: tuple[str, ...] = ()
    figures: tuple[GroupFigure, ...] = ()
    slices: tuple[Slice, ...] = ()
    """The strongest evidence first: each finding's worst slice, and others beyond chance."""
    comparisons: int = 0
    """Slices times findings times kinds of error: what the p-values are adjusted for."""
    not_searched: str = ""
    """Why there is no worst slice."""
    passed_over: tuple[PassedOver, ...] = ()


def group_text(factor: str, group: str) -> str:
    return f"{factor} = {group}" if group.isdecimal() else f"{factor} {group}"
