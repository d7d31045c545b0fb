"""Running every trigger over a tool's results. No week's verdict uses a later week's data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from overread.domain.alerts import Alert
from overread.domain.inventory import Event
from overread.domain.monitoring import Triggers
from overread.domain.record import Booleans
from overread.domain.results import ANALYSED, Results
from overread.domain.wording import label_text
from overread.monitor.calendar import Weeks
from overread.monitor.case_mix import case_mix
from overread.monitor.cells import Cells, cells_of, weekly
from overread.monitor.episodes import EpisodeFinder
from overread.monitor.explanations import Explainer
from overread.monitor.flagless import each_episode_once, flagless_alerts
from overread.monitor.missing_data import silent_days
from overread.monitor.score_ranks import score_ranks
from overread.monitor.series import RATE, Series
from overread.monitor.volumes import Volumes


@dataclass(frozen=True, eq=False)
class Watched:
    alerts: tuple[Alert, ...]
    silent: Booleans
    """For each day from the first result, whether results were due and none came."""
    unwatched: dict[str, str]
    """For a finding whose flag rate no trigger has yet judged, why."""


def watch(
    results: Results, triggers: Sequence[Triggers], events: Sequence[Event], last: int
) -> Watched:
    """The results are dated, no later than `last`, and count each study once."""
    return _Watch(results, triggers, events, last).run()


class _Watch:
    def __init__(
        self, results: Results, triggers: Sequence[Triggers], events: Sequence[Event], last: int
    ) -> None:
        self._results, self._triggers, self._events = results, triggers, events
        self._weeks = Weeks.of(results.day, last)
        self._day = (results.day - self._weeks.first_monday).astype(np.int64)
        self._analysed = results.status == ANALYSED
        self._findings = results.finding.used()
        self._cells: Cells = cells_of(results)
        codes = [results.finding.values.index(name) for name in self._findings]
        self._codes = dict(zip(self._findings, codes, strict=True))
        self._volumes = Volumes(results, self._cells, self._weeks)

    def run(self) -> Watched:
        alerts = list(self._volumes.alerts())
        unwatched = {}
        for finding in self._findings:
            series = self._series(finding)
            if series:
                flagless = list(flagless_alerts(finding, series.weekly, self._weeks))
                alerts += each_episode_once(list(self._episodes(finding, series)), flagless)
            if not series or series.first_judged[RATE] >= len(series.studies):
                unwatched[finding] = (
                    f"The triggers start on {label_text(finding)} once it has more than "
                    f"{self._triggers[-1].baseline_weeks} whole weeks of usable results."
                )
            elif not series.flagged.any():
                unwatched[finding] = (
                    f"No study has ever been flagged for {label_text(finding)}, so only a rise "
                    "could be seen. Check the threshold, and the column that was read as the flag."
                )
        silent = silent_days(self._volumes.whole)
        versioned = (
            alert.model_copy(update={"triggers": self._in_force(alert.date).version})
            for alert in sorted(alerts, key=lambda alert: alert.date)
        )
        return Watched(
            tuple(versioned),
            silent[int(self._day.min()) :],
            unwatched,
        )

    def _series(self, finding: str) -> Series | None:
        results, baseline = self._results, self._triggers[-1].baseline_weeks
        whole = self._day < 7 * self._weeks.count
        rows = np.flatnonzero(
            (results.finding.codes == self._codes[finding]) & self._analysed & whole
        )
        if not len(rows):
            return None
        studies = (self._cells.of_row[rows], self._day[rows] // 7, results.flag[rows])
        table = weekly(self._cells, *studies)
        ranks = score_ranks(table, *studies, results.score[rows], baseline)
        return Series(table, case_mix(table, baseline), ranks, baseline)

    def _episodes(self, finding: str, series: Series) -> Iterator[Alert]:
        weeks = series.weekly.weeks
        triggers = [self._in_force(self._weeks.start(week)) for week in weeks.tolist()]
        heard = self._volumes.by_finding > 0
        began = heard.argmax(axis=1)[heard.any(axis=1)] // 7
        sharing = (began[:, None] <= weeks).sum(axis=0).tolist()
        for episode in EpisodeFinder(series, triggers, sharing).find():
            yield Explainer(finding, series, self._weeks, self._events, episode).alert()

    def _in_force(self, day: date) -> Triggers:
        return [at for at in self._triggers if (at.applies_from or date.min) <= day][-1]
