"""A tool's flags against a proposal's, on weighted studies, each patient their own control."""

from collections.abc import Mapping

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.calibration import recalibrated
from overread.domain.gate import Change
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.training import Population
from overread.metrics.draws import Draws, Measurer, Sample
from overread.metrics.estimates import estimate, paired_change
from overread.metrics.resampling import Resampling
from overread.repair.gate_changes import Pair
from overread.repair.tool_cases import ToolCases
from overread_models.card import Calibration

_RESAMPLES, _MOST_WEIGHTS = 2000, 5000
_BALANCED = "balanced_accuracy"

Measured = dict[str, dict[str, Pair]]
"""By finding, then by metric."""


class Weighing:
    """One set of cases under one resampling of its patients. Other findings keep their flags."""

    def __init__(self, cases: ToolCases, thresholds: Mapping[str, float], seed: int) -> None:
        self._cases = cases
        self._resampling = Resampling(cases.patient.codes, seed, _RESAMPLES, _MOST_WEIGHTS)
        self._rows = {at: np.flatnonzero(cases.finding.equals(at)) for at in cases.finding.used()}
        self._thresholds = thresholds
        self._after = cases.flag.copy()
        for name in self._rows.keys() & thresholds.keys():
            self._after[self._rows[name]] = cases.score[self._rows[name]] >= thresholds[name]

    def decisions(self, among: Booleans | None = None) -> Measured:
        measured = {}
        for name, rows in self._rows.items():
            own = rows if among is None else rows[among[rows]]
            cleared, found = (self._right(name, own, truth) for truth in (0, 1))
            before, after = (_mean(list(side), own) for side in zip(found, cleared, strict=True))
            measured[name] = {
                _BALANCED: (before, after),
                "sensitivity": found,
                "specificity": cleared,
            }
        return measured

    def calibration(self, lines: Mapping[str, Calibration]) -> Measured:
        resampling, measured = self._resampling.sampled(self._cases.weight), {}
        for name in (at for at in self._rows if at in lines):
            rows = self._rows[name]
            truth, scores = self._cases.truth[rows], self._cases.score[rows]
            before, after = (
                Measurer(Sample.of_finding(rows, truth, truth == 1, own), resampling, 100 + side)
                for side, own in enumerate((scores, recalibrated(scores, lines[name])))
            )
            measured[name] = {at: (before.draws(at), after.draws(at)) for at in ("brier", "ece")}
        return measured

    def changes(self, measured: Measured, population: Population, data: str) -> list[Change]:
        """Means come first, over the findings for which every figure could be measured."""
        labelled: list[tuple[str | None, dict[str, Pair]]] = [*measured.items()]
        whole = [at for at in measured.values() if all(map(_is_measured, at.values()))]
        if len(self._rows) > 1 and whole:
            means = {metric: _means([at[metric] for at in whole]) for metric in whole[0]}
            labelled.insert(0, (None, means))
        return [
            Change(
                population=population,
                data=data,
                split=None,
                label=label,
                metric=metric,
                before=self._counted(estimate(pair[0], self._resampling), pair),
                after=self._counted(estimate(pair[1], self._resampling), pair),
                change=self._counted(paired_change(*pair, self._resampling), pair),
            )
            for label, by_metric in labelled
            for metric, pair in by_metric.items()
        ]

    def errors(self, finding: str, truth: int) -> tuple[Estimate, Estimate]:
        """Missed cases, or false flags, as a share of all studies: before, and after."""
        rows = self._rows[finding]
        well, ill = (self._counts(finding, rows, at) for at in (0, 1))
        own, total = (ill if truth else well), (well + ill).sum(axis=(1, 2))
        before, after = (
            estimate(Draws(wrong.sum(axis=1) / total, rows, ""), self._resampling)
            for wrong in (own[:, 1 - truth], own[:, :, 1 - truth])
        )
        return before, after

    def _right(self, finding: str, rows: Integers, truth: int) -> Pair:
        own = rows[self._cases.truth[rows] == truth]
        if not len(own):
            why = "no case has the finding" if truth else "no case is free of the finding"
            return (Draws(np.array([np.nan]), own, why),) * 2
        counts = self._counts(finding, rows, truth)
        total = counts.sum(axis=(1, 2))
        before, after = counts[:, truth].sum(axis=1), counts[:, :, truth].sum(axis=1)
        return Draws(before / total, own, ""), Draws(after / total, own, "")

    def _counts(self, finding: str, rows: Integers, truth: int) -> Floats:
        """Draws x the tool's flag x the proposal's.

        Each cell that can occur holds half an imaginary patient, as heavy as a real one there would
        be. A review reads few unflagged studies, so finding no miss in them proves little.
        """
        cases, every = self._cases, self._rows[finding]
        own, cells = rows[cases.truth[rows] == truth], 2 * cases.flag + self._after
        real = self._resampling.totals(own, cells[own], 4, cases.weight[own]).reshape(-1, 2, 2)
        moved = np.isin([1, 2], cells[every])
        if not moved.any() and finding in self._thresholds:
            moved[:] = True
        shares = 0.5 * np.array([[1, moved[0]], [moved[1], 1]])
        heaviest = [[cases.weight[every][cases.flag[every] == at].max(initial=1)] for at in (0, 1)]
        stream = 2 * list(self._rows).index(finding) + truth
        imaginary = self._resampling.imaginary(shares, stream) * heaviest
        return np.asarray(real + imaginary * self._resampling.images_per_patient(own))

    def _counted(self, found: Estimate, pair: Pair) -> Estimate:
        """A study with several findings is still one study."""
        studies = np.unique(self._cases.accession.codes[pair[0].cases])
        return found.model_copy(update={"n": len(studies)})


def _is_measured(pair: Pair) -> bool:
    return bool(np.isfinite(pair[0].values[0]))


def _means(pairs: list[Pair]) -> Pair:
    rows = np.concatenate([before.cases for before, _ in pairs])
    return _mean([at[0] for at in pairs], rows), _mean([at[1] for at in pairs], rows)


def _mean(several: list[Draws], rows: Integers) -> Draws:
    if lacking := [at for at in several if np.isnan(at.values[0])]:
        return Draws(lacking[0].values, rows, lacking[0].undefined_because)
    floors = [at.floor for at in several if at.floor is not None]
    floor = float(np.mean(floors)) if floors else None
    return Draws(np.mean([at.values for at in several], axis=0), rows, "", floor)
