from dataclasses import dataclass

import numpy as np

from overread.domain.plan import CLEAN, Condition
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import UNKNOWN, Scores, finding_scores, flags
from overread.metrics.draws import Sample
from overread.metrics.resampling import Resampling
from overread_models.card import ModelCard, means_no_finding


@dataclass(frozen=True, eq=False)
class Evidence:
    """The scores and labels of one audit, cut into the samples that metrics need."""

    card: ModelCard
    scores: Scores
    truth: Integers | None
    """Cases x findings; None without labels."""
    resampling: Resampling

    @property
    def judged(self) -> list[str]:
        """The findings, less those for which no case has a label."""
        return [
            name
            for position, name in enumerate(self.card.findings)
            if self.truth is None or (self.truth[:, position] != UNKNOWN).any()
        ]

    def flags(self, condition: Condition, label: str) -> Booleans:
        return flags(self.card, self.scores.under(condition))[:, self.card.findings.index(label)]

    def finding_scores(self, condition: Condition, label: str) -> Floats:
        scores = finding_scores(self.card, self.scores.under(condition))
        return scores[:, self.card.findings.index(label)]

    def flipped(self, condition: Condition, label: str | None) -> Booleans:
        labels = self.card.findings if label is None else (label,)
        changes = [self.flags(condition, each) != self.flags(CLEAN, each) for each in labels]
        return np.asarray(np.any(changes, axis=0))

    def sample(self, condition: Condition, label: str | None) -> Sample:
        """One finding against the rest, or for None all the classes.

        Without labels, the model's own baseline decisions stand in for the truth.
        """
        if label is None:
            return self._all_classes(condition)
        if self.truth is None:
            truth: Integers = self.flags(CLEAN, label).astype(int)
        else:
            truth = self.truth[:, self.card.findings.index(label)]
        cases = np.flatnonzero(truth != UNKNOWN)
        flagged, scores = self.flags(condition, label), self.finding_scores(condition, label)
        return Sample.of_finding(cases, truth[cases], flagged[cases], scores[cases])

    def _all_classes(self, condition: Condition) -> Sample:
        assert self.truth is not None
        cases = np.flatnonzero(self.truth[:, 0] != UNKNOWN)
        scores = self.scores.under(condition)[cases]
        no_finding = np.array([means_no_finding(name) for name in self.card.labels])
        truth = self.truth[cases].argmax(axis=1)
        return Sample(cases, truth, scores.argmax(axis=1), scores, no_finding)
