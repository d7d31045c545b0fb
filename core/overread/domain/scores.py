"""A model's scores, and the reference that they are judged against."""

from dataclasses import dataclass

import numpy as np

from overread.domain.plan import CLEAN, Condition
from overread.domain.record import Booleans, Floats, Integers
from overread_models.card import ModelCard, means_no_finding

UNKNOWN = -1
NO_SLICE = -1


@dataclass(frozen=True, eq=False)
class Scores:
    images: tuple[str, ...]
    """The SHA-256 of each case's image; for a study of several, of its first."""
    conditions: tuple[Condition, ...]
    values: Floats
    """Conditions x images x the card's labels, from 0 to 1. NaN where a study was not scored."""
    members: tuple[str, ...] = ()
    """Every image behind the scores, where there are volumes or studies of several images."""
    deciding: Integers | None = None
    """For each value, the member and the slice that spoke most for it."""
    used: Booleans | None = None
    """Conditions x images x the card's findings: the random samples on which cells were settled.
    Each class of a finding is sampled at its own rate. None if every study counts everywhere."""

    def counted(self, condition: Condition, finding: int) -> Booleans:
        """The studies that are in the sample for the finding at this position on the card."""
        if self.used is None:
            return np.ones(len(self.images), dtype=bool)
        return np.asarray(self.used[self.conditions.index(condition), :, finding])

    def under(self, condition: Condition) -> Floats:
        return np.asarray(self.values[self.conditions.index(condition)])

    def to_show(
        self, card: ModelCard, case: int, condition: Condition, label: str
    ) -> tuple[str, int | None]:
        """The image and slice that raised a flag which the condition lost, or gained."""
        if self.deciding is None:
            return self.images[case], None
        column, sign = card.labels.index(label), -1 if means_no_finding(label) else 1
        pair = (self.conditions.index(each) for each in (CLEAN, condition))
        higher = max(pair, key=lambda at: sign * self.values[at, case, column])
        member, index = self.deciding[higher, case, column].tolist()
        return self.members[member], None if index == NO_SLICE else index


@dataclass(frozen=True, eq=False)
class Reference:
    values: Integers
    """Cases x the card's findings: 1, 0 or UNKNOWN."""
    source: str
    notes: tuple[str, ...] = ()

    @property
    def labelled(self) -> int:
        return int((self.values != UNKNOWN).any(axis=1).sum())


def finding_scores(card: ModelCard, scores: Floats) -> Floats:
    """From a column per label to a column per finding."""
    return scores[..., [card.labels.index(name) for name in card.findings]]


def flags(card: ModelCard, scores: Floats) -> Booleans:
    """The deployed decision for each finding."""
    if card.task == "multiclass":
        return np.asarray(scores.argmax(axis=-1)[..., None] == np.arange(len(card.labels)))
    thresholds = np.array([card.threshold(name) for name in card.findings])
    return finding_scores(card, scores) >= thresholds
