"""Three simulated tools, and the files that a hospital would have of each."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import chain

import numpy as np

from overread.demo.deployment import SCANNERS, Deployment, simulate
from overread.domain.inventory import EventKind
from overread.domain.record import Floats, Integers

WEEKS = 106
DRIFTING_TOOL, DRIFTING_SCANNER = "Demo pneumothorax tool", "Mobile"
_DRIFT_WEEK, _MIX_WEEK, _UPGRADE_WEEK = 88, 92, 70
_LABELLED_WEEKS = 10
_FAILING_SHARE = 0.012
# How far a score's log-odds stray from the truth's. It sets the simulated accuracy.
_READING_ERROR = 0.45


@dataclass(frozen=True)
class DemoTool:
    name: str
    intended_use: str
    deployment: Deployment
    seed: int
    event: tuple[date, EventKind, str]
    upgraded: date = date.max

    def results_csv(self) -> bytes:
        results = simulate(self.deployment, self.seed)
        failed = np.random.default_rng([self.seed, 1]).random(len(results)) < _FAILING_SHARE
        columns: dict[str, Iterable[object]] = {
            "Accession": results.accession.texts(),
            "Study date": list(map(date.fromordinal, results.day.tolist())),
            "Finding": results.finding.texts(),
            "Score": ("" if lost else at for lost, at in zip(failed, results.score, strict=True)),
            "Status": np.where(failed, "failed", "analysed"),
            "Scanner": results.scanner.texts(),
            "Patient class": results.patient_class.texts(),
            "Sex": results.sex.texts(),
            "Age": results.age.astype(int),
            "Version": np.where(results.day >= self.upgraded.toordinal(), "2.1", "2.0"),
        }
        return _csv(list(columns), zip(*columns.values(), strict=True))

    def labelled_period(self, *, recent: bool) -> str:
        first = self.deployment.first + timedelta(weeks=(WEEKS - _LABELLED_WEEKS) * recent)
        return f"{first}..{first + timedelta(weeks=_LABELLED_WEEKS, days=-1)}"

    def labels_csv(self, *, recent: bool) -> bytes:
        """Of every study in the first weeks, or the last. A faulty scanner changes no truth."""
        sound = simulate(replace(self.deployment, change=lambda week, scanner: 1.0), self.seed)
        score = np.clip(sound.score, 1e-4, 1 - 1e-4)
        error = np.random.default_rng([self.seed, 2]).normal(0, _READING_ERROR, len(sound))
        present = np.log(score / (1 - score)) + error > 0.2
        week = (sound.day - self.deployment.first.toordinal()) // 7
        rows = week >= WEEKS - _LABELLED_WEEKS if recent else week < _LABELLED_WEEKS
        labels = zip(sound.accession[rows].texts(), present[rows].astype(int), strict=True)
        return _csv(["Accession", self.deployment.finding], labels)


def demo_tools(today: date) -> list[DemoTool]:
    """Their results end last Sunday. The seasons move with them, so every day tells one story."""
    first = today - timedelta(days=today.weekday(), weeks=WEEKS)
    usual = Deployment(first, WEEKS, peak=first + timedelta(weeks=6), wobble=0.06)

    def on(week: int) -> date:
        return first + timedelta(weeks=week)

    def drifting(week: Floats, scanner: Integers) -> Floats:
        rise = 2.5 * np.clip((week - _DRIFT_WEEK) / 8, 0, 1)
        return np.asarray(1 + rise * (scanner == SCANNERS.index(DRIFTING_SCANNER)))

    def inpatients(week: Floats) -> Floats:
        return np.where(week >= _MIX_WEEK, 0.55, 0.3)

    return [
        DemoTool(
            "Demo fracture tool",
            "Flags fractures on limb radiographs. Simulated: nothing changes.",
            replace(usual, finding="Fracture", flag_rate=0.16, season=0.15),
            seed=1,
            event=(on(_UPGRADE_WEEK), "upgrade", "Version 2.1"),
            upgraded=on(_UPGRADE_WEEK),
        ),
        DemoTool(
            DRIFTING_TOOL,
            "Flags pneumothorax on chest radiographs. Simulated: one scanner drifts.",
            replace(usual, flag_rate=0.08, studies_a_week=600, change=drifting),
            seed=2,
            event=(on(_DRIFT_WEEK), "protocol", "Mobile unit's processing updated"),
        ),
        DemoTool(
            "Demo effusion tool",
            "Flags pleural effusion on chest radiographs. Simulated: the case mix changes.",
            replace(usual, finding="Effusion", inpatient_share=inpatients),
            seed=3,
            event=(on(_MIX_WEEK), "other", "Two wards opened"),
        ),
    ]


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    # Row by row: one call for them all would hold Python's lock, and stall the window.
    for row in chain([header], rows):
        writer.writerow(row)
    return text.getvalue().encode()
