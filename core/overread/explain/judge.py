"""A model, as seen by whatever wants to change its call on one label."""

import numpy as np
import torch
from torch import Tensor

from overread.domain.plan import CLEAN
from overread.domain.record import Booleans, Floats
from overread.domain.scores import flags
from overread.inference.logits import finding_logits
from overread.inference.preprocess import normalise
from overread.inference.scorer import Scorer
from overread_models.card import ModelCard
from overread_models.runner import FAULTS

_NEAREST_TO_CERTAIN = 1e-12


class Judge:
    """A lead is how far an image lies past the threshold, in logits: above 0 it is flagged."""

    def __init__(self, card: ModelCard, plain: Scorer, quick: Scorer | None = None) -> None:
        self.card, self.plain, self._quick = card, plain, quick or plain
        self.scores(grey := torch.full((1, 1, *card.input.size), 0.5))
        plain.score(grey, [""], CLEAN, 0)
        plain.module.requires_grad_(False)
        self.has_gradients = self._passes_gradients()

    def scores(self, images: Tensor) -> Floats:
        """By the path that every stored score takes. A column for each label."""
        return self._quick.score(images.detach(), [""] * len(images), CLEAN, 0)

    def of(self, scores: Floats, label: str) -> Floats:
        return np.asarray(scores[:, self.card.labels.index(label)])

    def flagged(self, scores: Floats, label: str) -> Booleans:
        return np.asarray(flags(self.card, scores)[:, self.card.findings.index(label)])

    def leads(self, scores: Floats, label: str) -> Floats:
        safe = torch.tensor(scores).clamp(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
        logits = safe.log() if self.card.task == "multiclass" else safe.logit()
        columns = [self.card.labels.index(name) for name in self.card.findings]
        return self._lead(logits[:, columns], label).numpy()

    def traced_leads(self, images: Tensor, label: str) -> Tensor:
        """Gradients flow back to the images."""
        outputs = self.plain.module(normalise(images.to(self.plain.device), self.card.input))
        return self._lead(finding_logits(outputs, self.card), label).to(images.device)

    def _lead(self, logits: Tensor, label: str) -> Tensor:
        own = self.card.findings.index(label)
        if self.card.task == "multiclass":
            rivals = torch.cat([logits[:, :own], logits[:, own + 1 :]], dim=1)
            return logits[:, own] - rivals.amax(dim=1)
        return logits[:, own] - logits.new_tensor(self.card.threshold(label)).logit()

    def _passes_gradients(self) -> bool:
        chance = torch.Generator().manual_seed(0)
        image = torch.rand(1, 1, *self.card.input.size, generator=chance).requires_grad_()
        try:
            torch.autograd.grad(self.traced_leads(image, self.card.findings[0]).sum(), image)
        except FAULTS:
            return False
        return True
