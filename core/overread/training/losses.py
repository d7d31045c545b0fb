"""From a network's outputs to a loss, for every kind of card."""

import torch
from torch import Tensor
from torch.nn import functional

from overread.domain.record import Floats
from overread.domain.scores import UNKNOWN
from overread.domain.training import TrainingSettings
from overread.inference.logits import finding_logits
from overread_models.card import ModelCard

_FOCUS = 2.0
"""Gamma, as in Lin and others, 2017."""


class Objective:
    """Where classes are balanced, the point of even odds is put at the card's threshold, so that
    the model is trained for the decision that it is deployed to make."""

    def __init__(self, card: ModelCard, settings: TrainingSettings, prevalence: Floats) -> None:
        self._card, self._kind = card, settings.loss
        self._prevalence = torch.tensor(prevalence, dtype=torch.float32)
        self._offset = torch.zeros_like(self._prevalence)
        if card.task != "multiclass" and (settings.resample or settings.loss == "weighted"):
            self._offset -= torch.tensor([card.threshold(at) for at in card.findings]).logit()
            if settings.loss != "weighted":
                # Resampling cannot balance many findings at once.
                self._offset += self._prevalence.logit()

    def __call__(self, outputs: Tensor, truth: Tensor) -> Tensor:
        logits = finding_logits(outputs, self._card) + self._offset.to(outputs)
        prevalence = self._prevalence.to(outputs)
        if self._card.task == "multiclass":
            known, classes = (truth == 1).any(dim=1), truth.argmax(dim=1)
            losses = functional.cross_entropy(logits, classes, reduction="none")
            weights = 1 / (len(prevalence) * prevalence[classes])
        else:
            known, present = truth != UNKNOWN, truth == 1
            losses = functional.softplus(torch.where(present, -logits, logits))
            weights = 0.5 / torch.where(present, prevalence, 1 - prevalence)
        if self._kind == "weighted":
            losses = losses * weights
        elif self._kind == "focal":
            losses = losses * (1 - (-losses).exp()) ** _FOCUS
        return (losses * known).sum() / known.sum().clamp(min=1)
