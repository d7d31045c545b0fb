"""A model's answers on the cases that choose among checkpoints and remedies."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from overread.domain.calibration import logit, recalibrated
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import finding_scores, flags
from overread.domain.training import Population
from overread_models.card import Calibration, ModelCard


@dataclass(frozen=True, eq=False)
class Answers:
    """A row for each study."""

    scores: Floats
    truth: Integers
    patients: Integers
    stands_for: Floats
    """More than one where the studies are a sample."""

    def balanced_accuracy(self, card: ModelCard) -> float:
        return self._mean_by_class(card, flags(card, self.scores) == (self.truth == 1))

    def balanced_error(self, card: ModelCard) -> float:
        """A Brier score with the classes weighed alike and even odds at the threshold. On few
        studies it is far steadier than a count of errors."""
        scores = finding_scores(card, self.scores)
        if card.task != "multiclass":
            bars = logit(np.array([card.threshold(name) for name in card.findings]))
            lines = (Calibration(intercept=-bar) for bar in bars.tolist())
            scores = np.stack(list(map(recalibrated, scores.T, lines)), axis=1)
        return self._mean_by_class(card, (scores - (self.truth == 1)) ** 2)

    def _mean_by_class(self, card: ModelCard, values: Floats | Booleans) -> float:
        sides = (1,) if card.task == "multiclass" else (0, 1)
        means = []
        for truth, column in zip(self.truth.T, values.T, strict=True):
            groups = [truth == side for side in sides]
            if all(group.any() for group in groups):
                means += [np.average(column[at], weights=self.stands_for[at]) for at in groups]
        return float(np.mean(means)) if means else float("nan")


def mean_error(card: ModelCard, answers: Mapping[Population, Answers]) -> float:
    """Each population counts alike, so that forgetting costs as much as mending gains."""
    return float(np.nanmean([each.balanced_error(card) for each in answers.values()]))


def accuracies(card: ModelCard, answers: Mapping[Population, Answers]) -> dict[Population, float]:
    found = {name: each.balanced_accuracy(card) for name, each in answers.items()}
    return {name: value for name, value in found.items() if np.isfinite(value)}
