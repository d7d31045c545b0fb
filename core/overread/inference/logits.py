"""A network's outputs as the logits of its card's findings, in a form that gradients pass."""

from torch import Tensor

from overread_models.card import Calibration, ModelCard

_SMALLEST = 1e-7


def finding_logits(outputs: Tensor, card: ModelCard) -> Tensor:
    """Cases x findings: what a sigmoid, or for multi-class a softmax, makes the card's scores."""
    is_softmax = card.task != "multilabel" and outputs.shape[1] > 1
    if card.output == "probabilities":
        outputs = outputs.clamp(min=_SMALLEST).log() if is_softmax else outputs.logit(_SMALLEST)
    if card.task == "binary" and is_softmax:
        own = card.labels.index(card.findings[0])
        outputs = (outputs[:, own] - outputs[:, 1 - own])[:, None]
    elif is_softmax:
        outputs = outputs.log_softmax(dim=1)
    lines = [card.calibration.get(name, Calibration()) for name in card.findings]
    slopes = outputs.new_tensor([line.slope for line in lines])
    return outputs * slopes + outputs.new_tensor([line.intercept for line in lines])
