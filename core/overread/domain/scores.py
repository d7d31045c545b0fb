"""A model's scores, and the reference that they are judged against."""

from dataclasses import dataclass

import numpy as np

from overread.domain.plan import Condition
from overread.domain.record import Booleans, Floats, Integers
from overread_models.card import ModelCard

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Scores:
    images: tuple[str, ...]
    """The SHA-256 of each case's file."""
    conditions: tuple[Condition, ...]
    values: Floats
    """Conditions x images x the card's labels, from 0 to 1."""

    def under(self, condition: Condition) -> Floats:
        return np.asarray(self.values[self.conditions.index(condition)])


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
