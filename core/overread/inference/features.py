"""What a network has made of an image just before it gives its scores."""

import threading
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from overread.domain.plan import CLEAN
from overread.domain.record import Floats
from overread.inference.scorer import Scorer

_FEWEST_FEATURES = 8


class FeatureTap:
    """Listens to the input of a network's last layer. Each thread hears only its own batches."""

    def __init__(self, scorer: Scorer, layer: nn.Module) -> None:
        self._scorer = scorer
        self._heard = threading.local()
        layer.register_forward_hook(self._listen)

    def features_and_scores(self, images: Tensor) -> tuple[Floats, Floats]:
        self._heard.batches = []
        scores = self._scorer.score(images, [""] * len(images), CLEAN, 0)
        return np.concatenate(self._heard.batches), scores

    def _listen(self, layer: nn.Module, inputs: tuple[Tensor, ...], output: Any) -> None:
        self._heard.batches.append(_pooled(layer, inputs[0]).float().cpu().numpy())


def tap_features(scorer: Scorer, size: tuple[int, ...]) -> FeatureTap | None:
    """None for a compiled graph (ONNX, TorchScript, .pt2), whose layers cannot be listened to."""
    calls: list[tuple[nn.Module, torch.Size]] = []
    hooks = [
        layer.register_forward_hook(
            lambda layer, inputs, output: calls.append((layer, _pooled(layer, inputs[0]).shape))
        )
        for layer in scorer.module.modules()
        if isinstance(layer, nn.Linear | nn.Conv2d | nn.Conv3d)
    ]
    try:
        scorer.score(torch.full((1, 1, *size), 0.5), [""], CLEAN, 0)
    finally:
        for hook in hooks:
            hook.remove()
    for layer, (rows, width) in reversed(calls):
        if rows == 1 and width >= _FEWEST_FEATURES and sum(at is layer for at, _ in calls) == 1:
            return FeatureTap(scorer, layer)
    return None


def _pooled(layer: nn.Module, given: Tensor) -> Tensor:
    """A map or a sequence of tokens becomes its mean."""
    channels_last = given if isinstance(layer, nn.Linear) else given.movedim(1, -1)
    return channels_last.reshape(len(given), -1, channels_last.shape[-1]).mean(dim=1)
