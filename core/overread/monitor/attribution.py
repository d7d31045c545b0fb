"""Whether a change in flags belongs to the whole tool, or to one scanner, site or class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from overread.domain.record import Floats
from overread.monitor.series import RATE, STRATA, Belief, Series
from overread.monitor.step_filter import ONSETS, StepFilter

_STANDS_OUT_Z = 2.6
SUSPECT_Z = 2.0
_STEADYING_FLAGS = 10


@dataclass(frozen=True, eq=False)
class Window:
    """The weeks from an onset to an alarm, against what was expected before them.

    Each array has an entry for each series. Those before RATE have no counts.
    """

    onset: int
    turn: int
    z: Floats
    sizes: Floats
    """Of the step, on each series' own scale."""
    studies: Floats
    flagged: Floats
    expected: Floats

    @property
    def turns(self) -> slice:
        return slice(self.onset, self.turn + 1)


def window(series: Series, before: Sequence[Belief], now: StepFilter, onset: int) -> Window:
    """`before` has what was expected of each week from the onset to the alarm."""
    turn = onset + len(before) - 1
    turns, weeks = list(zip(before, range(onset, turn + 1), strict=True)), slice(onset, turn + 1)
    weekly = [series.counts(*at) for at in turns]
    weights = np.array([series.studies[weeks], 1 / series.ranks.variance[weeks]]).T
    errors = np.array([series.measured_errors(*at) for at in turns])
    measured = (errors * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-12)
    members = np.vstack([np.ones(series.members.shape[1]), series.members])
    expected = np.sum([series.expected_flags(*at) for at in turns], axis=0)
    none = np.zeros(RATE)
    return Window(
        onset=onset,
        turn=turn,
        z=now.z_scores()[:, onset % ONSETS],
        sizes=np.append(measured, reduce(add, weekly).log_odds_ratio()),
        studies=np.append(none, members @ series.weekly.studies[weeks].sum(axis=0)),
        flagged=np.append(none, members @ series.weekly.flagged[weeks].sum(axis=0)),
        expected=np.append(none, expected),
    )


def blame(alarmed: int, seen: Window, gross: float) -> int:
    """When one scanner flags more, the tool does too, and the others' shares fall.

    No stratum is blamed if the rest moved the same way by `gross`, as a logarithm, or more.
    """
    if alarmed < RATE:
        return alarmed
    excess = seen.flagged - seen.expected
    ratio = np.maximum(seen.flagged, 1e-9) / np.maximum(seen.expected, 1e-9)
    # The log likelihood ratio of a change in this stratum alone.
    gain = seen.flagged * np.log(ratio) - excess
    rest = np.log(
        (seen.flagged[RATE] - seen.flagged + _STEADYING_FLAGS)
        / (seen.expected[RATE] - seen.expected + _STEADYING_FLAGS)
    )
    candidates = [
        at
        for at in range(STRATA, len(seen.z))
        if abs(seen.z[at]) >= _STANDS_OUT_Z
        and seen.z[at] * excess[at] > 0
        and np.sign(seen.z[at]) * rest[at] < gross
        and gain[at] >= SUSPECT_Z**2 / 2
        and (alarmed != RATE or seen.z[at] * seen.z[RATE] > 0)
    ]
    if candidates:
        return max(candidates, key=lambda at: gain[at])
    return RATE if abs(seen.z[RATE]) >= SUSPECT_Z else alarmed
