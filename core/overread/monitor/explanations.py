"""An episode in the department's words: what changed, by how much, and what may lie behind it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from overread.domain.alerts import Alert
from overread.domain.inventory import EVENT_TITLES, Event
from overread.domain.rate_wording import day_text
from overread.domain.record import Floats
from overread.domain.strata import FACTOR_TITLES, NOT_STATED, Factor
from overread.domain.wording import capitalised, count, label_text
from overread.monitor.alert_notes import alert_id
from overread.monitor.calendar import Weeks
from overread.monitor.episode import Episode
from overread.monitor.series import MIX, RATE, SCORE, STRATA, Series
from overread.monitor.tallies import wilson

_WEEKS_BEFORE = 12
_WEEKS_OF_DOUBT_IN_ONSET = 4
_NEW_VERSION_GAIN = 0.25
_SCORES_MOVED_Z = 4


@dataclass(frozen=True, eq=False)
class Explainer:
    finding: str
    series: Series
    weeks: Weeks
    events: Sequence[Event]
    episode: Episode

    def alert(self) -> Alert:
        episode, weeks = self.episode, self.series.weekly.weeks
        told = {MIX: self._mix, SCORE: self._scores}.get(episode.series, self._rate)()
        told["message"] = " ".join([told["message"], *self._coincidences()])
        ended = (episode.traced_to or episode).ended
        until = None if ended is None else self.weeks.start(weeks[ended - 1] + 1)
        return Alert(
            id=alert_id(self._day, self.finding, told["kind"], told.get("stratum")),
            finding=self.finding,
            date=self._day,
            since=self._since,
            until=until,
            **told,
        )

    @property
    def _since(self) -> date:
        return self.weeks.start(self.series.weekly.weeks[self.episode.window.onset])

    @property
    def _day(self) -> date:
        return self.weeks.judged_on(self.series.weekly.weeks[self.episode.window.turn])

    @property
    def _during(self) -> str:
        return f"From about {day_text(self._since)} to {day_text(self._day)}"

    @property
    def _before(self) -> slice:
        onset = self.episode.window.onset
        return slice(max(onset - _WEEKS_BEFORE, 0), onset)

    def _rate(self) -> dict[str, Any]:
        seen, at = self.episode.window, self.episode.series
        studies, flagged, due = seen.studies[at], seen.flagged[at], seen.expected[at]
        way = "more" if self.episode.direction > 0 else "less"
        name, figures = label_text(self.finding), _rate_text(flagged, studies)
        expected = f"where {due / studies:.1%} was expected for the season and case mix"
        told = {"kind": "rate", "rate": flagged / studies, "expected_rate": due / studies}
        if at == RATE:
            message = f"{self._during} the tool flagged {figures}, {expected}."
            if self.series.strata:
                message += " No one scanner, site or patient class accounted for it by then."
            title = f"{capitalised(name)} is flagged {way} often"
            return told | {"title": title, "message": message} | self._version_stratum()
        factor, level = self.series.strata[at - STRATA]
        value = self.series.weekly.cells.names[factor][level]
        others = seen.studies[RATE] - studies
        place = f"{FACTOR_TITLES[factor].lower()} {value}"
        return told | {
            "stratum": f"{factor}={value}",
            "title": f"{capitalised(name)} is flagged {way} often for {place}",
            "message": f"{self._during} the tool flagged {figures} for {place}"
            f", {expected}. Elsewhere it flagged {(seen.flagged[RATE] - flagged) / others:.1%} of "
            f"{others:,.0f}, where {(seen.expected[RATE] - due) / others:.1%} was expected.",
        }

    def _mix(self) -> dict[str, Any]:
        seen, series = self.episode.window, self.series
        studies, flagged = seen.studies[RATE], seen.flagged[RATE]
        then, now = (
            np.average(series.mix_factor[turns], weights=series.studies[turns] + 1e-9)
            for turns in (self._before, seen.turns)
        )
        adjusted = min(flagged / studies * then / now, 1.0)
        expected = min(seen.expected[RATE] / studies * then / now, 1.0)
        factor, value, was, became = self._most_moved()
        return {
            "kind": "case_mix",
            "title": f"The case mix for {label_text(self.finding)} changed: "
            f"{FACTOR_TITLES[factor].lower()} {value}",
            "message": f"{self._during}, {FACTOR_TITLES[factor].lower()} "
            f"{value} made up {became:.0%} of studies, from {was:.0%}. The new mix alone moves "
            f"the flag rate of {label_text(self.finding)} by {now / then - 1:+.0%}. The tool "
            f"flagged {_rate_text(flagged, studies)}. Adjusted to the earlier mix that is "
            f"{adjusted:.1%}, where {expected:.1%} was expected. The adjusted rate is still "
            "being watched.",
            "rate": flagged / studies,
            "adjusted_rate": adjusted,
            "expected_rate": expected,
        }

    def _most_moved(self) -> tuple[Factor, str, float, float]:
        """The level whose change of share does most to the rate."""
        seen, moves = self.episode.window, []
        for factor, risks in self.series.mix.by_level.items():
            was, became = (self._shares(factor, turns) for turns in (self._before, seen.turns))
            effects = (became - was) * (risks[seen.onset] - was @ risks[seen.onset])
            level = int((effects * self.episode.direction).argmax())
            name = self.series.weekly.cells.names[factor][level]
            moves.append((abs(effects.sum()), (factor, name, was[level], became[level])))
        return max(moves)[1]

    def _scores(self) -> dict[str, Any]:
        way = "higher" if self.episode.direction > 0 else "lower"
        return {
            "kind": "score",
            "title": f"Scores for {label_text(self.finding)} are {way}",
            "message": f"{self._during}, {self._scores_text()}, beyond what "
            "season and case mix explain. Scores can move before the flag rate does.",
        } | self._version_stratum()

    def _scores_text(self) -> str:
        ranks, medians = self.series.ranks, []
        for turns in (self._before, self.episode.window.turns):
            scores = ranks.scores[(ranks.position >= turns.start) & (ranks.position < turns.stop)]
            medians.append(f"{np.median(scores):.3g}" if len(scores) else "none")
        group = "flagged" if ranks.of_flagged else "unflagged"
        return (
            f"the median score of {group} studies went from {medians[0]} to {medians[1]} "
            f"({count(len(scores), 'study')})"
        )

    def _coincidences(self) -> Iterator[str]:
        seen = self.episode.window
        if version := self._new_version():
            yield f"Version {version} came into use at about that time."
        if self.episode.series == RATE and abs(seen.z[SCORE]) >= _SCORES_MOVED_Z:
            yield f"Scores shifted too: {self._scores_text()}."
        earliest = self._since.toordinal() - 7 * _WEEKS_OF_DOUBT_IN_ONSET
        for event in self.events:
            if earliest <= event.date.toordinal() and event.date <= self._day:
                kind = EVENT_TITLES[event.kind].lower()
                yield f"Logged on {day_text(event.date)} ({kind}): {event.text.rstrip('.')}."

    def _version_stratum(self) -> dict[str, str]:
        return {"stratum": f"version={version}"} if (version := self._new_version()) else {}

    def _new_version(self) -> str | None:
        seen, at = self.episode.window, self.episode.series
        end = max(seen.onset - _WEEKS_OF_DOUBT_IN_ONSET, 1)
        within = self.series.members[at - STRATA] if at >= STRATA else 1.0
        was = self._shares("version", slice(max(end - 4, 0), end), within)
        gain = self._shares("version", slice(seen.turn, seen.turn + 1), within) - was
        names = self.series.weekly.cells.names["version"]
        name, replaced = names[int(gain.argmax())], names[int(gain.argmin())]
        is_new = was.any() and gain.max() >= _NEW_VERSION_GAIN
        return name if is_new and NOT_STATED not in (name, replaced) else None

    def _shares(self, factor: Factor, turns: slice, within: Floats | float = 1.0) -> Floats:
        weekly = self.series.weekly
        counts = (weekly.studies[turns].sum(axis=0) * within) @ weekly.cells.members(factor)
        return np.asarray(counts / max(counts.sum(), 1))


def _rate_text(flagged: float, studies: float) -> str:
    rate = wilson(round(flagged), round(studies))
    return (
        f"{flagged:,.0f} of {count(round(studies), 'study')} "
        f"({rate.value:.1%}, 95% interval {rate.low:.1%} to {rate.high:.1%})"
    )
