"""Going through a finding's weeks in order, and making one episode of each lasting change."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from overread.domain.monitoring import Triggers
from overread.monitor.attribution import Window, blame, window
from overread.monitor.series import MIX, RATE, SCORE, STRATA, Belief, Series
from overread.monitor.step_filter import OFFSET, ONSETS, StepFilter

Edit = Callable[[StepFilter], StepFilter]

_WEEKS_A_YEAR = 52
_FURTHER_STEP_WEEKS = 26
_RELAPSE_WEEKS = 4
_SAME_CAUSE_WEEKS = 6
_WEEKS_BEFORE_ENDING = 3
_SUSPECT_Z = 2.0
# Adjustment is never whole: the added inpatients need not be like the earlier ones.
_STRICTER_IN_A_NEW_MIX = 5


@dataclass(eq=False)
class Episode:
    """Times are positions in `Weekly.weeks`."""

    series: int
    window: Window
    """From the onset to the week of the alarm."""
    direction: int
    offset_before: float
    last_step: int
    last_alarm: int
    alerts: bool
    """False for a shift in scores that belongs to an episode of the rate or the mix."""
    ended: int | None = None
    traced_to: "Episode | None" = None


class EpisodeFinder:
    def __init__(self, series: Series, triggers: Sequence[Triggers], findings: Sequence[int]):
        """For each week, the triggers in force and how many findings share their false alerts."""
        self._series, self._triggers, self._findings = series, triggers, findings
        self._beliefs: list[Belief] = [series.start()]
        self._edits: dict[int, dict[int, Edit]] = defaultdict(dict)
        """By week and series."""
        self._episodes: list[Episode] = []
        self._latest: dict[int, Episode] = {}

    def find(self) -> list[Episode]:
        for turn in range(len(self._series.weekly.weeks)):
            self._advance(turn, turn)
            handled: set[int] = set()
            while (alarmed := self._alarm(turn, handled)) is not None:
                handled |= {alarmed, self._explain(alarmed, turn)}
            self._end_episodes(turn)
        return [episode for episode in self._episodes if episode.alerts]

    def _advance(self, first: int, last: int) -> None:
        del self._beliefs[first + 1 :]
        for turn in range(first, last + 1):
            self._beliefs.append(self._series.after(self._at(turn), turn, self._triggers[turn]))

    def _at(self, turn: int) -> Belief:
        belief = self._beliefs[turn]
        for edit in self._edits[turn].values():
            belief = replace(belief, filter=edit(belief.filter))
        return belief

    def _alarm(self, turn: int, handled: set[int]) -> int | None:
        triggers, now = self._triggers[turn], self._beliefs[-1].filter
        a_year = self._series.shares_of_false_alerts(turn) * triggers.false_alerts_per_year
        weeks_between = _WEEKS_A_YEAR * self._findings[turn] / a_year
        if (mix := self._latest.get(MIX)) and turn - mix.last_step <= _FURTHER_STEP_WEEKS:
            weeks_between[RATE] *= _STRICTER_IN_A_NEW_MIX
        margin = now.margin(self._series.steps(triggers), weeks_between)
        alarmed = [at for at in np.flatnonzero(margin > 0).tolist() if at not in handled]
        # Scores move with the rate, so they are heard last.
        alarmed.sort(key=lambda at: (at == SCORE, -margin[at]))
        if alarmed == [SCORE] and self._rate_may_follow(turn):
            return None
        return alarmed[0] if alarmed else None

    def _rate_may_follow(self, turn: int) -> bool:
        onset = self._onset(SCORE, turn)
        suspect = abs(self._beliefs[-1].filter.z_scores()[RATE, onset % ONSETS]) > _SUSPECT_Z
        return bool(suspect and turn - onset < _SAME_CAUSE_WEEKS)

    def _onset(self, series: int, turn: int) -> int:
        slot = int(np.abs(self._beliefs[-1].filter.z_scores()[series]).argmax())
        return turn - (turn - slot) % ONSETS

    def _explain(self, alarmed: int, turn: int) -> int:
        """Puts a step in the series that is to blame, and goes through the weeks since again."""
        onset = first = self._onset(alarmed, turn)
        before, vague = self._at(onset), self._unattributed(alarmed, onset)
        if vague:
            first = min(onset, vague.window.onset)
            before = self._beliefs[first]
        weekly = [before.knowing_steps_of(at, but=alarmed) for at in self._beliefs[onset + 1 :]]
        seen = window(self._series, weekly, self._beliefs[-1].filter, onset)
        series = blame(alarmed, seen)
        self._note(series, seen)
        if vague and series >= STRATA and vague.direction * seen.z[series] > 0:
            vague.traced_to = self._latest[series]
            del self._latest[RATE], self._edits[vague.window.onset][RATE]
        doubt = 2 * self._series.steps(self._triggers[turn])[series]
        self._edits[onset][series] = partial(
            StepFilter.stepped, series=series, size=seen.sizes[series], doubt=doubt
        )
        self._advance(first, turn)
        return series

    def _unattributed(self, alarmed: int, onset: int) -> Episode | None:
        """A recent alert for the whole tool, which may have come before its stratum stood out."""
        episode = self._latest.get(RATE)
        if alarmed < STRATA or episode is None or episode.ended is not None:
            return None
        is_alike = abs(episode.window.onset - onset) <= _SAME_CAUSE_WEEKS
        return episode if is_alike and episode.last_step == episode.window.onset else None

    def _note(self, series: int, seen: Window) -> None:
        direction = 1 if seen.z[series] > 0 else -1
        if (episode := self._latest.get(series)) and self._continues(episode, direction, seen):
            episode.ended, episode.last_step, episode.last_alarm = None, seen.onset, seen.turn
            return
        has_other_cause = series == SCORE and any(
            at.series != SCORE
            and at.window.onset - _SAME_CAUSE_WEEKS
            <= seen.onset
            <= at.last_step + _SAME_CAUSE_WEEKS
            for at in self._episodes
        )
        before = float(self._at(seen.onset).filter.state[series, OFFSET])
        episode = Episode(
            series, seen, direction, before, seen.onset, seen.turn, not has_other_cause
        )
        self._latest[series] = episode
        self._episodes.append(episode)

    def _continues(self, episode: Episode, direction: int, seen: Window) -> bool:
        if episode.ended is not None:
            return direction == episode.direction and seen.onset < episode.ended + _RELAPSE_WEEKS
        # A step back within the year is the episode's end, and no news.
        weeks = _FURTHER_STEP_WEEKS if direction == episode.direction else _WEEKS_A_YEAR
        return seen.onset - episode.last_step <= weeks

    def _end_episodes(self, turn: int) -> None:
        for series, episode in self._latest.items():
            if episode.ended is not None or turn - episode.last_step < _WEEKS_BEFORE_ENDING:
                continue
            negligible = self._series.steps(self._triggers[turn])[series] / 3
            offset = self._beliefs[-1].filter.state[series, OFFSET] - episode.offset_before
            if episode.direction * offset >= negligible:
                continue
            stepped_back = episode.last_step > episode.window.turn
            recently = turn - episode.last_alarm <= _SAME_CAUSE_WEEKS
            episode.ended = episode.last_step if stepped_back and recently else turn + 1
            if abs(episode.offset_before) < negligible:
                self._edits[turn + 1][series] = partial(StepFilter.without_offset, series=series)
