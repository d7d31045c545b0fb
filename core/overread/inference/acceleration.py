"""The same network in the same precision, with less work for each image."""

import copy
from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from overread_models.runner import FAULTS

# Of the largest output. Reordering float32 sums moves it by about a millionth.
_TOLERANCE = 1e-4


def accelerated(network: nn.Module, inputs: Tensor, *, on_cpu: bool) -> tuple[nn.Module, str]:
    """A faster copy and what was done to it; or the network itself, if their outputs differ."""
    steps = []
    try:
        faster = copy.deepcopy(network).requires_grad_(False)
        if _fold_batch_norms(faster, inputs[:1]):
            steps.append("batch norm fused")
        if on_cpu and torch.backends.mkldnn.is_available() and _pack_convolutions(faster):
            steps.append("weights packed")
        with torch.inference_mode():
            expected, got = network(inputs), faster(inputs)
    except FAULTS:
        return network, "not fused, as the network does not allow it"
    if not (got - expected).abs().max() <= _TOLERANCE * expected.abs().max():
        return network, "not fused, as that changed its outputs"
    return (faster, ", ".join(steps)) if steps else (network, "")


def _fold_batch_norms(network: nn.Module, image: Tensor) -> int:
    pairs = _convolutions_before_norms(network, image)
    for convolution, name in pairs:
        norm: Any = network.get_submodule(name)
        fused = fuse_conv_bn_eval(convolution, norm)
        convolution.weight, convolution.bias = fused.weight, fused.bias
        # timm keeps the activation inside the norm.
        network.set_submodule(name, getattr(norm, "act", nn.Identity()))
    return len(pairs)


def _convolutions_before_norms(network: nn.Module, image: Tensor) -> list[tuple[nn.Conv2d, str]]:
    """Those whose output goes nowhere else. Autograd tells that for any Python control flow."""
    calls: Counter[nn.Module] = Counter()
    made_by: dict[Any, nn.Conv2d] = {}
    taken_by: dict[nn.Module, Any] = {}

    def listen(layer: nn.Module, given: tuple[Tensor, ...], output: Tensor) -> None:
        calls[layer] += 1
        if isinstance(layer, nn.Conv2d):
            made_by[output.grad_fn] = layer
        else:
            taken_by[layer] = given[0].grad_fn

    layers = {
        name: layer
        for name, layer in network.named_modules()
        if type(layer) is nn.Conv2d or _is_plain_norm(layer)
    }
    hooks = [layer.register_forward_hook(listen) for layer in layers.values()]
    with torch.enable_grad():
        uses = _uses(network(image.clone().requires_grad_()).grad_fn)
    for hook in hooks:
        hook.remove()
    return [
        (made_by[step], name)
        for name, norm in layers.items()
        if (step := taken_by.get(norm)) in made_by
        and uses[step] == calls[norm] == calls[made_by[step]] == 1
    ]


def _is_plain_norm(layer: nn.Module) -> bool:
    known = type(layer).__name__ in ("BatchNorm2d", "BatchNormAct2d")
    return known and isinstance(layer, nn.BatchNorm2d) and layer.running_var is not None


def _uses(last_step: Any) -> Counter[Any]:
    uses: Counter[Any] = Counter()
    waiting = [last_step]
    while waiting:
        for step, _ in waiting.pop().next_functions:
            uses[step] += 1
            if step is not None and uses[step] == 1:
                waiting.append(step)
    return uses


def _pack_convolutions(network: nn.Module) -> int:
    plain = {
        name: layer
        for name, layer in network.named_modules()
        if type(layer) is nn.Conv2d
        and layer.padding_mode == "zeros"
        and not isinstance(layer.padding, str)
    }
    for name, layer in plain.items():
        network.set_submodule(name, _PackedConvolution(layer))
    return len(plain)


class _PackedConvolution(nn.Module):
    """torch otherwise rearranges the weights for oneDNN on every call."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        self._shape = (layer.padding, layer.stride, layer.dilation, layer.groups)
        self._bias = None if layer.bias is None else layer.bias.detach()
        self._weight = torch.ops.mkldnn._reorder_convolution_weight(
            layer.weight.detach(), *self._shape, None
        )

    def forward(self, images: Tensor) -> Tensor:
        output: Tensor = torch.ops.mkldnn._convolution_pointwise(
            images, self._weight, self._bias, *self._shape, "none", [], ""
        )
        return output
