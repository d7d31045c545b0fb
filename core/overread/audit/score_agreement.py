"""How far scores lie from their author's, and the readings under which they may yet agree."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from overread.audit.label_orders import LabelOrder, cheapest_order
from overread.domain.record import Floats
from overread_models.card import ModelCard

MEAN_TOLERANCE = 0.01
LARGEST_TOLERANCE = 0.1
"""Two correct resizes differ by rounding, which moves a score near the threshold the most."""
_SHARE_OF_SPREAD = 0.1
_LEAST_TOLERANCE = 0.001

TWICE = "a sigmoid or softmax applied a second time"
BENT = "each score bent so that its threshold falls at 0.5, as torchxrayvision does"


@dataclass(frozen=True)
class Reading:
    order: LabelOrder
    afterwards: str | None = None
    """What the author seems to have done to the model's scores."""

    @property
    def changes(self) -> int:
        return bool(self.order.moved) + bool(self.afterwards)


@dataclass(frozen=True)
class Gaps:
    reading: Reading
    by_row: Floats
    """The largest difference in each row."""
    mean: float
    changed_calls: int
    excess: float
    """Up to 1 is agreement."""


@dataclass(frozen=True)
class Tolerance:
    mean: float
    largest: float

    @classmethod
    def of(cls, scores: Floats, rounding: float) -> "Tolerance":
        """Tighter for scores that hardly vary, as any card gives a rare finding a low score."""
        spread = np.abs(scores - scores.mean(axis=0)).mean()
        mean = np.clip(_SHARE_OF_SPREAD * spread, _LEAST_TOLERANCE, MEAN_TOLERANCE)
        return cls(round(float(mean + rounding / 2), 4), round(LARGEST_TOLERANCE + rounding, 3))


@dataclass(frozen=True)
class Comparison:
    card: ModelCard
    labels: list[int]
    theirs: Floats
    tolerance: Tolerance

    def as_it_is(self, scores: Floats) -> Gaps:
        return self._gaps(Reading(LabelOrder.of(self.card)), scores)

    def closest(self, scores: Floats) -> Gaps:
        """The plainest reading that agrees, or else the nearest."""
        gaps = [self._gaps(reading, read) for reading, read in self._readings(scores)]
        agreeing = [each for each in gaps if each.excess <= 1]
        if agreeing:
            return min(agreeing, key=lambda each: (each.reading.changes, each.mean))
        return min(gaps, key=lambda each: each.mean)

    def _readings(self, scores: Floats) -> Iterator[tuple[Reading, Floats]]:
        card, own = self.card, LabelOrder.of(self.card)
        costs = np.zeros((len(card.labels),) * 2)
        costs[self.labels] = np.abs(self.theirs[:, :, None] - scores[:, None, :]).mean(axis=0)
        other = cheapest_order(costs) if card.labels[1:] else LabelOrder((0,), flipped=True)
        for order in dict.fromkeys((own, other)):
            read = order.read(scores)
            yield Reading(order), read
            yield Reading(order, TWICE), 1 / (1 + np.exp(-read))
            if card.task != "multilabel" and card.labels[1:]:
                yield Reading(order, TWICE), np.exp(read) / np.exp(read).sum(axis=1, keepdims=True)
        if card.task == "multilabel" and card.thresholds:
            bent = [
                np.interp(column, (0, card.threshold(label), 1), (0, 0.5, 1))
                for column, label in zip(scores.T, card.labels, strict=True)
            ]
            yield Reading(own, BENT), np.array(bent).T

    def _gaps(self, reading: Reading, scores: Floats) -> Gaps:
        ours = scores[:, self.labels]
        gaps = np.abs(ours - self.theirs)
        mean = float(gaps.mean())
        excess = max(mean / self.tolerance.mean, float(gaps.max()) / self.tolerance.largest)
        return Gaps(reading, gaps.max(axis=1), mean, self._changed_calls(reading, ours), excess)

    def _changed_calls(self, reading: Reading, ours: Floats) -> int:
        card = self.card
        if card.task == "multiclass" and len(self.labels) == len(card.labels):
            return int((ours.argmax(axis=1) != self.theirs.argmax(axis=1)).sum())
        cuts = np.array([card.threshold(card.labels[at]) for at in self.labels])
        if card.task == "binary":
            cut = card.threshold(card.findings[0])
            flagging = [card.labels[at] in card.findings for at in self.labels]
            cuts = np.where(flagging, cut, 1 - cut)
        elif reading.afterwards == BENT:
            cuts = np.full(len(cuts), 0.5)
        return int(((ours >= cuts) != (self.theirs >= cuts)).any(axis=1).sum())
