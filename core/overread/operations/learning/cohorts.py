"""The labelled cases of a data set, parted by patient into those to fit, select and test on."""

from dataclasses import dataclass

from overread.domain.scores import Reference
from overread.domain.training import Part
from overread.jobs.training_orders import Examples
from overread.operations.selection import Selection


@dataclass(frozen=True, eq=False)
class Cohort:
    part: Part
    selection: Selection
    reference: Reference
    """A row for each case of the selection."""

    def examples(self) -> Examples:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Cohorts:
    fit: Cohort
    select: Cohort
    tests: tuple[Cohort, ...]
    """One for each held-out split."""
    notes: tuple[str, ...]
