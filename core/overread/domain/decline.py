"""A tool's labelled performance now, against its performance before."""

from datetime import date
from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.record import Record

DeclineVerdict = Literal["declined", "no_decline_shown", "too_few_cases"]
Metric = Literal["sensitivity", "specificity", "ppv", "auroc"]
ChosenBy = Literal["flag", "truth"]
"""What, besides chance, decided that a study was labelled."""
Side = Literal["reference", "current"]

FALSE_ALARMS = 0.025
"""For all the tests of a run together. One-sided, so a decline's 95% interval excludes zero."""
WIDEST_FALL = 0.2
"""Where the interval allows a larger fall, there are too few cases to tell."""


class Span(Record):
    """The studies of a set. None leaves that end, or the version, open."""

    first: date | None = None
    last: date | None = None
    version: str | None = None


class Compared(Record):
    finding: str | None
    """None for the mean over the findings."""
    metric: Metric
    reference: Estimate
    current: Estimate
    difference: Estimate
    """Current less reference."""
    p: float | None = None
    adjusted_p: float | None = None
    """One-sided, and None where nothing was tested."""
    verdict: DeclineVerdict | None
    """None for PPV, which moves with prevalence."""
    possible_fall: float | None = None
    """The largest fall inside the interval."""
    detectable_fall: float | None = None
    """What this many labels would show four times in five. None for AUROC, or if nothing would."""


class Counted(Record):
    """What stands behind the figures of one finding in one set."""

    finding: str
    set: Side
    flagged: int
    unflagged: int
    flagged_labelled: int
    unflagged_labelled: int
    present: int
    absent: int
    uncertain: int
    left_out: int
    """Labelled studies that could not be weighted along with the rest."""
    known_misses: int = 0
    """Unflagged studies, also left out, that seem to be labelled because they were missed."""
    taken_as_unread: int = 0
    """Uncertain labels so many that their studies are weighted as unlabelled ones."""
    weighting: Literal["none", "flag", "truth"]


class Reading(Record):
    """The comparison again, under another assumption."""

    assumption: Literal["uncertain_present", "uncertain_absent", "chosen_by_truth"]
    verdict: DeclineVerdict
    results: tuple[Compared, ...]


class Decline(Record):
    run: str
    at: str
    tool: str
    verdict: DeclineVerdict
    headline: str
    summary: str
    caution: str | None = None
    """What must be read before the figures."""
    reference: Span
    current: Span
    results: tuple[Compared, ...]
    tests: int
    counts: tuple[Counted, ...]
    readings: tuple[Reading, ...] = ()
    alerts: tuple[str, ...] = ()
    """The ids of the alerts that stand for its declines, raised by this run or an earlier one."""
    notes: tuple[str, ...] = ()


class LabelCount(Record):
    finding: str
    present: int
    absent: int
    uncertain: int
    waiting: int
    """Those of the three kinds above whose study has no result yet."""
    first: date | None
    last: date | None
