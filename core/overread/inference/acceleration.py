"""The same network in the same precision, with less work for each image."""

import copy
import io
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from overread_models.card import Loading
from overread_models.errors import ModelError
from overread_models.network import Hints, count_parameters
from overread_models.runner import FAULTS, Runner

# Of the largest output. Reordering float32 sums moves it by about a millionth.
_TOLERANCE = 1e-4
# Exporting holds several copies of the weights at once.
_MOST_PARAMETERS_TO_EXPORT = 60_000_000


def accelerated(network: nn.Module, inputs: Tensor, *, on_cpu: bool) -> tuple[nn.Module, str]:
    """A faster copy and how it runs; or the network itself, if no copy gives its outputs."""
    with torch.no_grad():
        expected = network(inputs)
    if not isinstance(expected, Tensor):
        return network, "not accelerated, as it has several outputs"
    ways: dict[str, Callable[[nn.Module, Tensor], nn.Module]] = {"batch norm fused": _fused}
    if on_cpu and count_parameters(network) <= _MOST_PARAMETERS_TO_EXPORT:
        ways = {"float32, compiled by ONNX Runtime": _compiled, **ways}
    for name, make in ways.items():
        with suppress(ModelError, ImportError, *FAULTS):
            # Made from one image and tried on several, in case the batch size was built in.
            if (faster := make(network, inputs[:1])) is network:
                return network, ""
            with torch.no_grad():
                if (faster(inputs) - expected).abs().max() <= _TOLERANCE * expected.abs().max():
                    return faster, name
    return network, "not accelerated, as no faster copy gave the same outputs"


def _compiled(network: nn.Module, image: Tensor) -> nn.Module:
    """ONNX Runtime fuses norms and activations, and keeps its own layout from layer to layer."""
    from overread_models.onnx_graphs import read_onnx

    graph, sides = io.BytesIO(), {"images": {0: "batch"}}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The newer exporter takes ten times as long. This one leaves the mode that it found.
        torch.onnx.export(
            network.eval(),
            (image,),
            graph,  # type: ignore[arg-type]
            dynamo=False,
            input_names=["images"],
            dynamic_axes=sides,
        )
    return Runner(read_onnx(graph.getvalue(), lambda name: b"", Hints()), Loading())


def _fused(network: nn.Module, image: Tensor) -> nn.Module:
    faster = copy.deepcopy(network).requires_grad_(False)
    return faster if _fold_batch_norms(faster, image) else network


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
