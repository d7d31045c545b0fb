"""One lasting change in a series: what belongs to it, and when it is over."""

from dataclasses import dataclass

import numpy as np

from overread.monitor.attribution import Window
from overread.monitor.calendar import WEEKS_A_YEAR

FURTHER_STEP_WEEKS = 26
SAME_CAUSE_WEEKS = 6
GROSS = 2
"""In units of the step that is looked for."""
_RELAPSE_WEEKS = 3
_WEEKS_TO_SHOW_ITS_SIZE = 3
_ODDS_OF_A_FALSE_ALARM = 30


@dataclass(eq=False)
class Episode:
    """Times are positions in `Weekly.weeks`, and offsets are on the series' own scale."""

    series: int
    window: Window
    """From the onset to the week of the alarm."""
    direction: int
    offset_before: float
    offset_told: float
    """As large as a reader of its alert would take it to be."""
    last_step: int
    last_alarm: int
    alerts: bool
    """False for one that is only kept track of, as when another series' episode accounts for it."""
    follows: "Episode | None" = None
    """An earlier one of the series that was not over when this began."""
    against: float = 0.0
    """The log odds that it is not there, from the weeks since the alarm alone."""
    ended: int | None = None
    traced_to: "Episode | None" = None

    def takes_in(self, seen: Window, offset: float, step: float) -> bool:
        """Whether a further step, to that offset, is no news."""
        same_way = seen.z[self.series] * self.direction > 0
        is_settling = same_way and seen.onset - self.window.turn <= _WEEKS_TO_SHOW_ITS_SIZE
        is_far_worse = self.direction * (offset - self.offset_told) >= GROSS * step
        overshoots = self.direction * (self.offset_before - offset) >= GROSS * step
        if overshoots or (is_far_worse and not is_settling):
            return False
        if self.ended is not None:
            if not (same_way and seen.onset < self.ended + _RELAPSE_WEEKS):
                return False
        # A step back within the year is the episode's end.
        elif seen.onset - self.last_step > (FURTHER_STEP_WEEKS if same_way else WEEKS_A_YEAR):
            return False
        self.ended, self.against = None, 0.0
        self.last_step, self.last_alarm = seen.onset, seen.turn
        if is_settling:
            self.offset_told = offset
        return True

    def weigh(self, displacement: float, spread: float, step: float) -> None:
        """The weeks that raised an alarm were picked for being extreme, so they do not count."""
        if np.isfinite(displacement):
            seen = self.direction * (displacement - self.offset_before)
            self.against += step * (step / 2 - seen) / spread**2

    @property
    def was_passing(self) -> bool:
        return self.last_step == self.window.onset and self.against > np.log(_ODDS_OF_A_FALSE_ALARM)
