"""Any metric of the catalogue for one finding, in time and memory that stay small."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from overread.acceptance.cases import Cases
from overread.acceptance.selection import CHOSEN_BY_FLAG
from overread.domain import catalogue
from overread.domain.acceptance import RESAMPLES
from overread.domain.audit import Estimate
from overread.domain.record import Booleans, Floats
from overread.metrics import ranking
from overread.metrics.draws import Draws, Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.proportions import proportion
from overread.metrics.resampling import Resampling

SHARES = {
    "sensitivity": "no case has the finding",
    "specificity": "no case is free of the finding",
    "ppv": "no case was flagged",
    "npv": "every case was flagged",
    "accuracy": "there are no cases",
    "flag_rate": "there are no cases",
}
"""The metrics that are plain shares of studies, each with why it may have no denominator."""

_AT_ANY_PREVALENCE = ("sensitivity", "specificity", "balanced_accuracy", "auroc", "flag_rate")
_MOST_WEIGHTS = 2000
_MOST_STEPS = 100
_RANKINGS = {"auroc": ranking.auroc, "average_precision": ranking.average_precision}


def resampling_of(cases: Cases) -> Resampling:
    return Resampling(cases.patients, 0, RESAMPLES, _MOST_WEIGHTS)


def needs_scores(metric: str) -> bool:
    return catalogue.metric(metric).family in ("ranking", "calibration")


def weights_by_score(scores: Floats, positive: Booleans) -> tuple[Floats, Floats]:
    """The positives and the negatives at each distinct score, lowest first."""
    steps = np.unique(scores, return_inverse=True)[1]
    return np.bincount(steps, positive).astype(float), np.bincount(steps, ~positive).astype(float)


class Figures:
    def __init__(
        self, cases: Cases, resampling: Resampling, among: Booleans | None = None, stream: int = 0
    ) -> None:
        self.cases, self.resampling, self._stream = cases, resampling, stream
        self._among = np.ones(len(cases.truth), bool) if among is None else among

    def among(self, rows: Booleans) -> "Figures":
        return Figures(self.cases, self.resampling, self._among & rows, self._stream)

    def rows(self, metric: str) -> Booleans:
        """The studies that have what the metric needs."""
        return self._among & (self.cases.scored if needs_scores(metric) else self.cases.decided)

    def obstacle(self, metric: str) -> str | None:
        cases = self.cases
        if why := cases.no_scores if needs_scores(metric) else cases.no_decisions:
            return why
        # Choosing by the flag leaves the share that is right, among flags or the rest, as it is.
        unharmed = ("ppv", "npv") if cases.spoilt == CHOSEN_BY_FLAG else ("ppv",)
        if cases.spoilt:
            if metric not in unharmed:
                return cases.spoilt
        elif cases.one_class and metric not in _AT_ANY_PREVALENCE:
            is_review_of_flags = metric == "ppv" and cases.selection and cases.flagged.all()
            if not is_review_of_flags:
                return cases.one_class
        if catalogue.metric(metric).family == "calibration" and not cases.in_zero_to_one:
            return "the scores are not between 0 and 1"
        return None

    def weighted(self, metric: str) -> Estimate | None:
        """The figure to use in place of a count, for studies said to be chosen by their flag."""
        selection = self.cases.selection
        if selection and self.obstacle(metric) == CHOSEN_BY_FLAG and self._among.all():
            return selection.weighted.get(metric)
        return None

    def estimate(self, metric: str) -> Estimate:
        if weighted := self.weighted(metric):
            return weighted
        if why := self.obstacle(metric):
            return Estimate(n=0, patients=0, not_estimable=why)
        if metric in SHARES:
            rows, events = self.share(metric)
            return proportion(events[rows], self.cases.patients[rows], SHARES[metric])
        return estimate(self.draws(metric), self.resampling)

    def share(self, metric: str) -> tuple[Booleans, Booleans]:
        """Over all the cases: which are in the denominator, and which would count."""
        positive, flagged = self.cases.positive, self.cases.flagged
        of = {"sensitivity": positive, "specificity": ~positive, "ppv": flagged, "npv": ~flagged}
        events = flagged if metric == "flag_rate" else flagged == positive
        return self.rows(metric) & of.get(metric, True), events

    def draws(self, metric: str) -> Draws:
        if metric in _RANKINGS:
            return self._ranking_draws(metric)
        measurer = self._of_scores if needs_scores(metric) else self._of_flags
        return measurer.draws(metric, catalogue.metric(metric).parameters)

    def _ranking_draws(self, metric: str) -> Draws:
        draws, rows = self._of_steps.draws(metric), self.rows(metric)
        if not np.isfinite(draws.values[0]):
            return draws
        weights = weights_by_score(self.cases.said.score[rows], self.cases.positive[rows])
        exact = _RANKINGS[metric](*(each[None] for each in weights))[0]
        values = np.clip(draws.values + exact - draws.values[0], 0, 1)
        values[0] = exact
        return replace(draws, values=values)

    @cached_property
    def _of_flags(self) -> Measurer:
        return self._measurer(self.rows("sensitivity"), self.cases.said.score)

    @cached_property
    def _of_scores(self) -> Measurer:
        return self._measurer(self.rows("auroc"), self.cases.said.score)

    @cached_property
    def _of_steps(self) -> Measurer:
        """Draws hold a weight for each step, so many scores share one. The value stays exact."""
        rows, scores = self.rows("auroc"), self.cases.said.score
        classes = [scores[rows & at] for at in (self.cases.positive, ~self.cases.positive)]
        if min(map(len, classes)) > _MOST_STEPS:
            places = np.linspace(0, 1, _MOST_STEPS + 1)
            edges = np.unique([np.quantile(each, places, method="lower") for each in classes])
            # A score on an edge has a step to itself, so that tied scores stay apart from others.
            scores = np.searchsorted(edges, scores) + np.searchsorted(edges, scores, "right") + 0.0
        return self._measurer(rows, scores)

    def _measurer(self, rows: Booleans, scores: Floats) -> Measurer:
        cases = self.cases
        sample = Sample.of_finding(
            np.flatnonzero(rows), cases.positive[rows], cases.flagged[rows], scores[rows]
        )
        return Measurer(sample, self.resampling, self._stream)
