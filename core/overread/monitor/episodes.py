"""Going through a finding's weeks in order, and making one episode of each lasting change."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from overread.domain.monitoring import Triggers
from overread.monitor.attribution import SUSPECT_Z, Window, blame, window
from overread.monitor.calendar import WEEKS_A_YEAR
from overread.monitor.episode import FURTHER_STEP_WEEKS, GROSS, SAME_CAUSE_WEEKS, Episode
from overread.monitor.series import MIX, RATE, SCORE, STRATA, Belief, Series
from overread.monitor.step_filter import OFFSET, ONSETS, StepFilter

Edit = Callable[[StepFilter], StepFilter]

_WEEKS_BEFORE_ENDING = 3
# Adjustment is never whole: the added inpatients need not be like the earlier ones.
_STRICTER_IN_A_NEW_MIX = 5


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
        weeks_between = WEEKS_A_YEAR * self._findings[turn] / a_year
        if (mix := self._latest.get(MIX)) and turn - mix.last_step <= FURTHER_STEP_WEEKS:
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
        suspect = abs(self._beliefs[-1].filter.z_scores()[RATE, onset % ONSETS]) > SUSPECT_Z
        return bool(suspect and turn - onset < SAME_CAUSE_WEEKS)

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
        series = blame(alarmed, seen, GROSS * self._step(RATE, turn))
        self._note(series, seen)
        if vague and series >= STRATA and vague.direction * seen.z[series] > 0:
            vague.traced_to = self._latest[series]
            del self._latest[RATE], self._edits[vague.window.onset][RATE]
        doubt = 2 * self._step(series, turn)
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
        if self._is_gross(episode):
            return None
        is_alike = abs(episode.window.onset - onset) <= SAME_CAUSE_WEEKS
        return episode if is_alike and episode.last_step == episode.window.onset else None

    def _note(self, series: int, seen: Window) -> None:
        before = float(self._at(seen.onset).filter.state[series, OFFSET])
        after, latest = before + seen.sizes[series], self._latest.get(series)
        if latest and latest.takes_in(seen, after, self._step(series, seen.turn)):
            return
        # The filter can lose its way near 100%. An alert must agree with its own counts.
        agrees = series < RATE or (seen.flagged - seen.expected)[series] * seen.z[series] > 0
        is_news = not any(self._accounts_for(at, series, seen) for at in self._episodes)
        self._latest[series] = Episode(
            series,
            seen,
            direction=1 if seen.z[series] > 0 else -1,
            offset_before=before,
            offset_told=after,
            last_step=seen.onset,
            last_alarm=seen.turn,
            alerts=bool(agrees and is_news),
            follows=latest if latest and latest.ended is None else None,
        )
        self._episodes.append(self._latest[series])

    def _accounts_for(self, episode: Episode, series: int, seen: Window) -> bool:
        """Scores move with anything. A gross change in the whole tool upsets every share."""
        lag = SAME_CAUSE_WEEKS
        if series == SCORE and episode.ended is None and episode.direction * seen.z[SCORE] > 0:
            # In year one, the shift may pass for season until the year comes round.
            lag = WEEKS_A_YEAR
        if not episode.window.onset - SAME_CAUSE_WEEKS <= seen.onset <= episode.last_step + lag:
            return False
        if series == SCORE:
            return episode.series != SCORE
        return series >= STRATA and episode.series == RATE and self._is_gross(episode)

    def _is_gross(self, episode: Episode) -> bool:
        step = self._step(episode.series, episode.window.turn)
        return abs(episode.offset_told - episode.offset_before) >= 2 * GROSS * step

    def _step(self, series: int, turn: int) -> float:
        return float(self._series.steps(self._triggers[turn])[series])

    def _end_episodes(self, turn: int) -> None:
        now = self._beliefs[-1].filter
        for series, episode in list(self._latest.items()):
            if episode.ended is not None:
                continue
            step, offset = self._step(series, turn), now.state[series, OFFSET]
            if turn > episode.last_alarm:
                episode.weigh(now.displacement[series], now.spread[series], step)
            is_settled = turn - episode.last_step >= _WEEKS_BEFORE_ENDING
            is_back = episode.direction * (offset - episode.offset_before) < step / 3
            if not (is_settled and (is_back or episode.was_passing)):
                continue
            stepped_back = episode.last_step > episode.window.turn
            recently = turn - episode.last_alarm <= SAME_CAUSE_WEEKS
            episode.ended = episode.last_step if stepped_back and recently else turn + 1
            if abs(episode.offset_before) < step / 3:
                self._edits[turn + 1][series] = partial(StepFilter.without_offset, series=series)
            if episode.follows:
                # The earlier change stands again, and the same weeks may end it too.
                episode.follows.last_step = episode.last_step
                episode.follows.last_alarm = episode.last_alarm
                self._latest[series] = episode.follows
