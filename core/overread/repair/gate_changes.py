"""Two models' figures on the same studies, each patient being their own control."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from overread.domain.audit import CLASS_OF
from overread.domain.gate import Change
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import UNKNOWN, finding_scores, flags
from overread.jobs.gate_orders import Tested
from overread.metrics.draws import Draws, Measurer, Sample
from overread.metrics.estimates import estimate, paired_change
from overread.metrics.resampling import Resampling
from overread.metrics.significance import sign_flip_p_value
from overread_models.card import ModelCard, means_no_finding

DECISIONS = ("balanced_accuracy", "sensitivity", "specificity")
RANKING = (*DECISIONS, "auroc")
EVERYTHING = (*RANKING, "brier", "ece")
_OF_ALL_CLASSES = ("balanced_accuracy", "brier", "ece")
_MOST_WEIGHTS = 5000

Pair = tuple[Draws, Draws]


class Measuring:
    """One set of test studies under one resampling of its patients."""

    def __init__(
        self, cards: tuple[ModelCard, ModelCard], tested: Tested, seed: int, resamples: int
    ) -> None:
        self._cards, self._tested = cards, tested
        self._resampling = Resampling(tested.patients, seed, resamples, _MOST_WEIGHTS)
        self._flags = [flags(*side) for side in zip(cards, tested.scores, strict=True)]

    def changes(
        self, metrics: Sequence[str], rows: Sequence[int] = (0,), among: Booleans | None = None
    ) -> tuple[Change, ...]:
        """The mean over the conditions in those rows. Figures over all findings come first."""
        card = self._cards[0]
        known = self._tested.truth != UNKNOWN
        if among is not None:
            known = known & among[:, None]
        is_multiclass = card.task == "multiclass"
        own = [at for at in metrics if at in RANKING or not is_multiclass]
        pairs = {
            label: self._draws(own, rows, column, np.flatnonzero(known[:, column]))
            for column, label in enumerate(card.findings)
        }
        overall: dict[str, Pair] = {}
        if len(pairs) > 1:
            overall = {metric: _over_findings(list(pairs.values()), metric) for metric in own}
        if is_multiclass:
            together = [at for at in metrics if at in _OF_ALL_CLASSES]
            overall |= self._draws(together, rows, None, np.flatnonzero(known[:, 0]))
            # The mean of the classes' sensitivities is the balanced accuracy over again.
            overall = {at: pair for at, pair in overall.items() if at not in DECISIONS[1:]}
        return (
            *(self._change(None, metric, pair, rows) for metric, pair in overall.items()),
            *(
                self._change(label, metric, pair, rows)
                for label, by_metric in pairs.items()
                for metric, pair in by_metric.items()
            ),
        )

    def _draws(
        self, metrics: Sequence[str], rows: Sequence[int], column: int | None, cases: Integers
    ) -> dict[str, Pair]:
        before, after = (list(self._measurers(side, rows, column, cases)) for side in (0, 1))
        return {
            metric: (
                _mean([at.draws(metric) for at in before]),
                _mean([at.draws(metric) for at in after]),
            )
            for metric in metrics
        }

    def _measurers(
        self, side: int, rows: Sequence[int], column: int | None, cases: Integers
    ) -> Iterator[Measurer]:
        """A study's copies share its patient's weight, and the imaginary patients too."""
        card, truth = self._cards[side], self._tested.truth[cases]
        for row in rows:
            scores = self._tested.scores[side][row, cases]
            if column is None:
                no_finding = np.array([means_no_finding(name) for name in card.labels])
                sample = Sample(cases, truth.argmax(1), scores.argmax(1), scores, no_finding)
            else:
                flagged, own = self._flags[side][row, cases], finding_scores(card, scores)
                sample = Sample.of_finding(
                    cases, truth[:, column], flagged[:, column], own[:, column]
                )
            yield Measurer(sample, self._resampling, 2 * (column or 0) + side)

    def _change(self, label: str | None, metric: str, pair: Pair, rows: Sequence[int]) -> Change:
        before, after = (estimate(draws, self._resampling) for draws in pair)
        tested = self._tested
        return Change(
            population=tested.population,
            data=tested.data,
            split=tested.split,
            label=label,
            metric=metric,
            before=before,
            after=after,
            change=before if before.not_estimable else paired_change(*pair, self._resampling),
            p_worse=self._p_worse(label, metric, pair[0].cases, rows),
        )

    def _p_worse(
        self, label: str | None, metric: str, cases: Integers, rows: Sequence[int]
    ) -> float | None:
        wanted = next((kind for name, kind in CLASS_OF.items() if name == metric), None)
        if label is None or wanted is None or not len(cases):
            return None
        column = self._cards[0].findings.index(label)
        before, after = (
            (side[list(rows)][:, cases, column] == wanted).sum(axis=0) for side in self._flags
        )
        return sign_flip_p_value(before - after, self._resampling.patients[cases])


def _over_findings(findings: Sequence[dict[str, Pair]], metric: str) -> Pair:
    """Of the findings that have cases of both kinds, so that every mean is over the same ones."""
    judged = [at for at in findings if np.isfinite(at[DECISIONS[0]][0].values[0])]
    before, after = ([at[metric][side] for at in judged or findings] for side in (0, 1))
    if judged:
        return _centred(before), _centred(after)
    undefined: Floats = np.array([np.nan])
    why = "no finding has cases both with and without it"
    nothing = Draws(undefined, _cases(before), why)
    return nothing, nothing


def _centred(findings: Sequence[Draws]) -> Draws:
    """Each finding's imaginary patients pull its draws toward a half. A mean narrows the spread
    but not that pull, which would carry the interval off the truth, so it is shared out too."""
    mean = _mean(findings)
    value, drawn = mean.values[0], mean.values[1:]
    pull = (np.nanmean(drawn) - value) * (1 - 1 / len(findings))
    return replace(mean, values=np.r_[value, np.clip(drawn - pull, 0, 1)])


def _mean(several: Sequence[Draws]) -> Draws:
    if len(several) == 1:
        return several[0]
    floors = [at.floor for at in several if at.floor is not None]
    return replace(
        several[0],
        values=np.mean([at.values for at in several], axis=0),
        cases=_cases(several),
        floor=float(np.mean(floors)) if floors else None,
    )


def _cases(several: Sequence[Draws]) -> Integers:
    return np.unique(np.concatenate([at.cases for at in several]))
