"""Looking for a lasting step in several weekly series at once.

Each series is a level, an offset from past steps and a yearly cycle, learnt by a Kalman filter.
For each recent week as the onset, the filter's errors give the exact likelihood ratio of a step,
with all that is unknown of level and season allowed for (Willsky and Jones, 1976). Summed over
onsets this is the Shiryaev-Roberts statistic, which without a step takes at least as many weeks,
on average, to reach a limit as that limit is high (Pollak, 1987).
"""

from dataclasses import dataclass, replace

import numpy as np

from overread.domain.record import Booleans, Floats, Integers
from overread.monitor.counts import bounded

LEVEL, OFFSET = 0, 1
ONSETS = 26
_HARMONICS = np.array([1, 2, 3])
_WEEKS_A_YEAR = 365.25 / 7
# The newest weeks may hold a step, which must not be mistaken for week-to-week variation.
_WEEKS_UNTIL_LEARNT = 8
_WEEKS_OF_PRIOR = 6
_LARGEST_ERROR_LEARNT = 4.0
# A sum that moves in weekly jumps overshoots its limit (Siegmund, 1985).
_OVERSHOOT = 0.583
# Errors are only nearly normal, and their variance is estimated.
_SAFETY = 1.15
# In log-odds a rise of 30% is a smaller step than a fall of 30%, and so is harder to catch.
_SHARE_FOR_RISES = 0.7
# Where flags are few, only a step far larger than the one asked for can be seen at all.
_MULTIPLES, _MULTIPLES_SHARES = np.array([1, 3, 10]), np.array([0.9, 0.07, 0.03])


def design(weeks: Integers) -> Floats:
    """For each week, what the state is multiplied by."""
    angles = 2 * np.pi * weeks[:, None] / _WEEKS_A_YEAR * _HARMONICS
    return np.hstack([np.ones((len(weeks), 2)), np.cos(angles), np.sin(angles)])


@dataclass(frozen=True, eq=False)
class Reading:
    """One week, with a value for each series."""

    error: Floats
    """Observed less expected."""
    variance: Floats
    """From sampling alone. Infinite where there is nothing to read."""
    may_begin: Booleans
    """Whether a step may have begun this week: not during the baseline."""
    step: Floats
    """The size of step that is looked for."""
    most_evidence: Floats
    """The largest log likelihood ratio that one week may give."""


@dataclass(frozen=True, eq=False)
class StepFilter:
    """Immutable, so that an earlier week's can be returned to. The first axis is the series."""

    state: Floats
    covariance: Floats
    prior_wobble: Floats
    absorbed: Floats
    """For each onset, what a step of 1 would by now have done to the state."""
    signal: Floats
    information: Floats
    """For each onset; their ratio estimates the step. No information means no such onset."""
    learnt: Floats
    """Sums of weight, weighted excess variance, neighbouring errors' products, and weeks."""
    waiting: Floats
    last_error: Floats
    """In standard deviations."""
    spread: Floats
    """The standard deviation of the latest error."""
    displacement: Floats
    """How far this week lay from the level and season alone. NaN if it was not read."""

    @classmethod
    def start(cls, level: Floats, doubt: Floats, season: Floats, wobble: Floats) -> "StepFilter":
        """`doubt`, `season` (series x harmonics) and `wobble` are prior standard deviations."""
        size = len(level)
        deviations = np.column_stack([doubt, np.zeros(size), season, season])
        width = deviations.shape[1]
        return cls(
            state=np.column_stack([level, np.zeros((size, width - 1))]),
            covariance=deviations[:, :, None] ** 2 * np.eye(width),
            prior_wobble=wobble,
            absorbed=np.zeros((size, ONSETS, width)),
            signal=np.zeros((size, ONSETS)),
            information=np.zeros((size, ONSETS)),
            learnt=np.zeros((size, 4)),
            waiting=np.zeros((size, _WEEKS_UNTIL_LEARNT, 4)),
            last_error=np.zeros(size),
            spread=np.full(size, np.inf),
            displacement=np.full(size, np.nan),
        )

    def after(self, turn: int, terms: Floats, reading: Reading) -> "StepFilter":
        """`turn` counts the calls. The onset that it opens is `turn % ONSETS`."""
        read = np.isfinite(reading.variance)
        toward = self.covariance @ terms
        known = np.where(read, reading.variance, 1) + toward @ terms
        total = known + self._wobble(known)
        error, gain = reading.error * read, toward * (read / total)[:, None]

        live, slot = self.information > 0, turn % ONSETS
        live[:, slot] = False
        absorbed = self.absorbed * live[:, :, None]
        signal, information = self.signal * live, self.information * live
        live[:, slot] = reading.may_begin
        trace = (1 - absorbed @ terms) * live * read[:, None]
        largest = np.where(np.isfinite(reading.most_evidence), 1.5 * reading.step, np.inf)
        counted = bounded(error, -largest, largest)
        weight = 1 / np.maximum(total * self._caution(), reading.step**2 / reading.most_evidence)

        standard = bounded(error / np.sqrt(total), -_LARGEST_ERROR_LEARNT, _LARGEST_ERROR_LEARNT)
        worth = read / (known + self.prior_wobble**2) ** 2
        excess = standard**2 * total - known
        lesson = np.array([worth, worth * excess, standard * self.last_error, read]).T
        waiting, due = self.waiting.copy(), turn % _WEEKS_UNTIL_LEARNT
        waiting[:, due] = lesson * reading.may_begin[:, None]
        return StepFilter(
            state=self.state + gain * error[:, None],
            covariance=self.covariance - gain[:, :, None] * toward[:, None, :],
            prior_wobble=self.prior_wobble,
            absorbed=absorbed + trace[:, :, None] * gain[:, None, :],
            signal=signal + trace * (counted * weight)[:, None],
            information=information + trace**2 * weight[:, None],
            learnt=self.learnt + self.waiting[:, due] + lesson - waiting[:, due],
            waiting=waiting,
            last_error=np.where(read, standard, self.last_error),
            spread=np.where(read, weight**-0.5, self.spread),
            displacement=np.where(read, error + self.state[:, OFFSET], np.nan),
        )

    def evidence(self, step: Floats) -> Floats:
        """Series x onsets: the log likelihood ratio of a step of that size, up or down."""
        moved = self.signal * step[:, None]
        up, down = np.log(_SHARE_FOR_RISES) + moved, np.log(1 - _SHARE_FOR_RISES) - moved
        ratio = np.logaddexp(up, down) - self.information * step[:, None] ** 2 / 2
        return np.where(self.information > 0, ratio, -np.inf)

    def margin(self, step: Floats, weeks_between_false_alarms: Floats) -> Floats:
        """Above 0 for a series that calls for an alarm."""
        overshoot = _OVERSHOOT * np.minimum(step / self.spread, 2)
        by_size = [np.logaddexp.reduce(self.evidence(step * at), axis=1) for at in _MULTIPLES]
        # A large step overshoots by more, but is not let to count on it.
        by_size[0] += overshoot
        summed = np.logaddexp.reduce(by_size + np.log(_MULTIPLES_SHARES)[:, None])
        return np.asarray(summed - np.log(_SAFETY * weeks_between_false_alarms))

    def z_scores(self) -> Floats:
        return np.asarray(self.signal / np.sqrt(np.maximum(self.information, 1e-300)))

    def stepped(self, series: int, size: float, doubt: float) -> "StepFilter":
        state, covariance = self.state.copy(), self.covariance.copy()
        state[series, OFFSET] += size
        covariance[series, OFFSET, OFFSET] += doubt**2
        return replace(self._without_evidence(series), state=state, covariance=covariance)

    def without_offset(self, series: int) -> "StepFilter":
        """Back to the level before any step, which the weeks since have not been let to move."""
        state, covariance = self.state.copy(), self.covariance.copy()
        state[series, OFFSET] = covariance[series, OFFSET] = covariance[series, :, OFFSET] = 0
        return replace(self._without_evidence(series), state=state, covariance=covariance)

    def with_offsets_of(self, other: "StepFilter", series: Integers) -> "StepFilter":
        """For reading off expectations. It is not fit to be carried forward."""
        state, covariance = self.state.copy(), self.covariance.copy()
        state[series, OFFSET] = other.state[series, OFFSET]
        covariance[series, OFFSET, OFFSET] = other.covariance[series, OFFSET, OFFSET]
        return replace(self, state=state, covariance=covariance)

    def _without_evidence(self, series: int) -> "StepFilter":
        others = (np.arange(len(self.state)) != series)[:, None]
        return replace(self, signal=self.signal * others, information=self.information * others)

    def _wobble(self, known: Floats) -> Floats:
        """The variance from week to week beyond sampling: the overdispersion."""
        prior = self.prior_wobble**2
        worth = _WEEKS_OF_PRIOR / (known + prior) ** 2
        estimate = (worth * prior + self.learnt[:, 1]) / (worth + self.learnt[:, 0])
        return np.asarray(np.maximum(estimate, prior / 9))

    def _caution(self) -> Floats:
        """Evidence counts for less while the wobble is barely known, or if errors come in runs."""
        weeks = self.learnt[:, 3] + _WEEKS_OF_PRIOR
        runs = bounded(self.learnt[:, 2] / weeks - weeks**-0.5, 0, 0.7)
        return np.asarray((1 + 4 / weeks) * (1 + runs) / (1 - runs))
