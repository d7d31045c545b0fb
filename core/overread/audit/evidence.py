from dataclasses import dataclass, field

import numpy as np

from overread.domain.plan import CLEAN, Condition
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import UNKNOWN, Scores, finding_scores, flags
from overread.metrics.resampling import Resampling
from overread.metrics.sample import Sample
from overread_models.card import ModelCard, means_no_finding


@dataclass(frozen=True, eq=False)
class Evidence:
    """The scores and labels of one audit, cut into the samples that metrics need.

    A label of None means all the classes or findings together.
    """

    card: ModelCard
    scores: Scores
    truth: Integers | None
    """Cases x findings; None without labels."""
    resampling: Resampling
    _rows: dict[Condition, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._rows.update({at: row for row, at in enumerate(self.scores.conditions)})

    @property
    def judged(self) -> list[str]:
        """The findings, less those for which no case has a label."""
        return [
            name
            for position, name in enumerate(self.card.findings)
            if self.truth is None or (self.truth[:, position] != UNKNOWN).any()
        ]

    def classes(self, label: str) -> Integers:
        """Without labels, the model's own baseline decisions stand in for the truth."""
        column = self.card.findings.index(label)
        if self.truth is None:
            return self.flags(CLEAN)[:, column].astype(int)
        return self.truth[:, column]

    def flags(self, condition: Condition) -> Booleans:
        """Cases x findings. It means nothing for a case that was not scored."""
        return flags(self.card, self._under(condition))

    def stands_for(self, condition: Condition, label: str | None) -> Floats:
        """For each case, how many it stands for in the condition's sample; 0 if it is not in it."""
        if self.scores.used is None:
            return np.ones(len(self.scores.images))
        chance = np.zeros(len(self.scores.images))
        counted = chance > 0
        for each in self.card.findings if label is None else (label,):
            used = self.scores.used[self._rows[condition], :, self.card.findings.index(each)]
            kinds = self.classes(each) - UNKNOWN
            shares = np.bincount(kinds, used) / np.maximum(np.bincount(kinds), 1)
            # All the samples are cut from one order, so the largest holds the others.
            chance, counted = np.maximum(chance, shares[kinds]), counted | used
        return np.divide(1, chance, out=np.zeros_like(chance), where=counted)

    def sample(self, condition: Condition, label: str | None, among: Booleans) -> Sample:
        """Those of these cases whose class is known: one finding against the rest, or all."""
        if label is None:
            return self._all_classes(condition, among)
        truth, column = self.classes(label), self.card.findings.index(label)
        cases = np.flatnonzero((truth != UNKNOWN) & among)
        scores = self._under(condition)[cases]
        return Sample.of_finding(
            cases,
            truth[cases],
            flags(self.card, scores)[:, column],
            finding_scores(self.card, scores)[:, column],
        )

    def pair(self, condition: Condition, label: str) -> tuple[Sample, Sample]:
        """The condition's sample, unchanged and shifted."""
        among = self.stands_for(condition, label) > 0
        return self.sample(CLEAN, label, among), self.sample(condition, label, among)

    def _under(self, condition: Condition) -> Floats:
        return np.asarray(self.scores.values[self._rows[condition]])

    def _all_classes(self, condition: Condition, among: Booleans) -> Sample:
        assert self.truth is not None
        cases = np.flatnonzero((self.truth[:, 0] != UNKNOWN) & among)
        scores = self._under(condition)[cases]
        no_finding = np.array([means_no_finding(name) for name in self.card.labels])
        truth = self.truth[cases].argmax(axis=1)
        return Sample(cases, truth, scores.argmax(axis=1), scores, no_finding)
