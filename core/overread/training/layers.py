"""Which of a network's layers learn, and when."""

from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from overread.domain.training import Unfreezing

_STAGES = 3
_GRADUAL_STAGE = 0.15
"""The share of the steps after which one more stage thaws."""


def batch_norms(network: nn.Module) -> list[_BatchNorm]:
    found = (layer for layer in network.modules() if isinstance(layer, _BatchNorm))
    return [layer for layer in found if layer.track_running_stats]


class Layers:
    """The head, and before it the body in three stages of equally many layers."""

    def __init__(self, network: nn.Module, unfreeze: Unfreezing, *, keep_statistics: bool) -> None:
        self._network, self._unfreeze, self._keep_statistics = network, unfreeze, keep_statistics
        layers = {
            name: layer
            for name, layer in network.named_modules()
            if any(True for _ in layer.parameters(recurse=False))
        }
        top = next(reversed(layers)).partition(".")[0]
        head = [name for name in layers if name.partition(".")[0] == top]
        # Some networks keep all of their layers under one name.
        head = head if len(head) <= len(layers) / 2 else head[-1:]
        body = [name for name in layers if name not in head]
        self._depths = {layers[name]: 0 for name in head} | {
            layers[name]: _STAGES - at * _STAGES // len(body) for at, name in enumerate(body)
        }

    def learning_parameters(self) -> list[nn.Parameter]:
        """All that ever thaw, so that the optimiser has them from the start."""
        thawed = (layer for layer, depth in self._depths.items() if depth <= self._deepest(1.0))
        own = (each for layer in thawed for each in layer.parameters(recurse=False))
        return list(dict.fromkeys(own))

    def prepare(self, progress: float) -> None:
        """For a step at this share of the training. A frozen norm keeps its statistics too."""
        self._network.train()
        deepest = self._deepest(progress)
        for layer, depth in self._depths.items():
            for parameter in layer.parameters(recurse=False):
                parameter.requires_grad_(depth <= deepest)
        for norm in batch_norms(self._network):
            is_thawed = self._depths.get(norm, _STAGES) <= deepest
            norm.train(is_thawed and not self._keep_statistics)

    def _deepest(self, progress: float) -> int:
        gradual = int(progress / _GRADUAL_STAGE)
        return {"head": 0, "partial": 1, "gradual": gradual, "full": _STAGES}[self._unfreeze]
