"""Holding weights near the original's: evenly (L2-SP; Li and others, 2018), or each by how much
the old cases depend on it (elastic weight consolidation; Kirkpatrick and others, 2017)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from overread.inference.logits import finding_logits
from overread_models.card import ModelCard


class WeightAnchor:
    """The penalty is strength / 2 x the sum of importance x (weight - original) squared."""

    def __init__(self, parameters: Sequence[nn.Parameter], strength: float) -> None:
        self._parameters, self._strength = parameters, strength
        self._originals = [each.detach().clone() for each in parameters]
        self._importance: list[Tensor] | None = None

    def weigh_by(self, fisher: Sequence[Tensor]) -> None:
        """Scaled to a mean of one, so that a strength means about the same for both anchors."""
        mean = sum(float(each.sum()) for each in fisher) / sum(each.numel() for each in fisher)
        self._importance = [each / mean if mean else each for each in fisher]

    @torch.no_grad()
    def pull(self) -> None:
        """Adds the penalty's gradient."""
        for at, parameter in enumerate(self._parameters):
            if parameter.grad is not None:
                away = parameter - self._originals[at]
                weighed = away * self._importance[at] if self._importance else away
                parameter.grad.add_(weighed, alpha=self._strength)


def fisher_sample(
    outputs: Tensor, card: ModelCard, parameters: Sequence[nn.Parameter], chance: torch.Generator
) -> list[Tensor]:
    """An unbiased estimate of the Fisher information's diagonal, summed over a batch.

    Random signs cancel the products between cases, so one backward pass serves for them all.
    """
    logits = finding_logits(outputs, card)
    signs = (torch.randint(2, logits.shape, generator=chance) * 2 - 1).to(logits)
    with torch.no_grad():
        if card.task == "multiclass":
            scores = logits.softmax(dim=1)
            direction = signs * scores.sqrt()
            direction -= scores * direction.sum(dim=1, keepdim=True)
        else:
            direction = signs * (logits.sigmoid() * (-logits).sigmoid()).sqrt()
    slopes = torch.autograd.grad(logits, parameters, direction, materialize_grads=True)
    return [each.square() for each in slopes]
