"""Putting a whole pickled module back together from classes that Overread already has."""

import enum
import functools
import importlib
import inspect
from collections import OrderedDict
from typing import Any

import torch

from overread_models.checkpoints import StateDict
from overread_models.errors import EXPORT_ADVICE, ModelError
from overread_models.inert_pickle import StandIn
from overread_models.network import (
    Network,
    check_tensors,
    count_parameters,
    seems_3d,
    stem_channels,
)

_KNOWN_HOMES = (
    "torch.nn.modules.",
    "torchvision.models.",
    "torchvision.ops.",
    "timm.models.",
    "timm.layers.",
    *(f"monai.networks.nets.{name}." for name in ("densenet", "resnet", "senet")),
    *(f"monai.networks.nets.{name}." for name in ("netadapter", "torchvision_fc")),
    *(f"monai.networks.blocks.{name}." for name in ("acti_norm", "activation", "convolutions")),
    "monai.networks.blocks.squeeze_and_excitation.",
)
_KNOWN_FUNCTIONS = {
    f"{home}.{name}": getattr(torch.nn.functional, name)
    for home in ("torch.nn.functional", "torch._C._nn")
    for name in ("relu", "gelu", "silu")
}
_WRAPPERS = {
    "torch.nn.parallel.data_parallel.DataParallel": "module",
    "torch.nn.parallel.distributed.DistributedDataParallel": "module",
    "torch._dynamo.eval_frame.OptimizedModule": "_orig_mod",
    "torch.optim.swa_utils.AveragedModel": "module",
}
_PLAIN = (str, int, float, bool, type(None), torch.Size, torch.dtype)


def network_from_module(pickled: StandIn) -> Network:
    try:
        module = _Reviver().revive(pickled)
        module.float().eval().requires_grad_(False)
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(
            "The pickled module was made with other versions of its libraries, and cannot be "
            "put together. " + EXPORT_ADVICE
        ) from error
    check_tensors(module.state_dict().values())
    return Network(
        module=module,
        format="pickled PyTorch module",
        library=type(module).__module__.partition(".")[0],
        name=type(module).__name__,
        parameters=count_parameters(module),
        channels=stem_channels(module.parameters()),
        channels_are_guessed=True,
        is_3d=seems_3d(module.parameters()),
    )


def unwrapped(pickled: StandIn) -> StandIn:
    while inner := pickled.attributes.get("_modules", {}).get(_WRAPPERS.get(pickled.origin)):
        pickled = inner
    return pickled


def tensors_of(pickled: StandIn) -> StateDict:
    attributes = pickled.attributes
    own = {**attributes.get("_parameters", {}), **attributes.get("_buffers", {})}
    state = {name: value for name, value in own.items() if isinstance(value, torch.Tensor)}
    for name, child in attributes["_modules"].items():
        if isinstance(child, StandIn) and child.is_module:
            state |= {f"{name}.{key}": value for key, value in tensors_of(child).items()}
    return state


class _Reviver:
    def __init__(self) -> None:
        self._modules: dict[int, torch.nn.Module] = {}

    def revive(self, value: Any) -> Any:
        if isinstance(value, (*_PLAIN, torch.Tensor)):
            return value
        if isinstance(value, dict):
            return OrderedDict((key, self.revive(each)) for key, each in value.items())
        if type(value) in (list, tuple, set):
            return type(value)(self.revive(each) for each in value)
        if inspect.isclass(value) and issubclass(value, StandIn):
            if value.origin in _KNOWN_FUNCTIONS:
                return _KNOWN_FUNCTIONS[value.origin]
            _known_class(value.origin, torch.nn.Module)
            return _only_for_building
        if not isinstance(value, StandIn):
            raise _unknown(type(value).__name__)
        if value.is_module:
            return self._module(unwrapped(value))
        if value.origin == "functools.partial":
            function, arguments, keywords = (self.revive(each) for each in value.state[:3])
            return functools.partial(function, *arguments, **(keywords or {}))
        return _known_class(value.origin, enum.Enum)(*self.revive(value.arguments))

    def _module(self, pickled: StandIn) -> torch.nn.Module:
        if id(pickled) in self._modules:
            return self._modules[id(pickled)]
        kind = _known_class(pickled.origin, torch.nn.Module)
        module: torch.nn.Module = kind.__new__(kind)
        self._modules[id(pickled)] = module
        torch.nn.Module.__init__(module)
        state = {}
        for name, value in pickled.attributes.items():
            if "forward" in name and name.endswith("hooks") and value:
                raise _unknown(f"a hook on {pickled.origin}")
            if callable(getattr(kind, name, None)):
                raise _unknown(f"a replacement for {pickled.origin}.{name}")
            if name not in ("_backend", "_compiled_call_impl") and "hook" not in name:
                state[name] = self.revive(value)
        state["_parameters"] = {
            name: None if tensor is None else torch.nn.Parameter(tensor, requires_grad=False)
            for name, tensor in state["_parameters"].items()
        }
        # The class's own method supplies what older versions of it did not have.
        module.__setstate__(state)
        return module


def _only_for_building(*_: Any, **__: Any) -> None:
    """Networks keep the classes that they were built from, but a file may not have one called."""
    raise _unknown("a layer that is built while the network runs")


def _known_class(origin: str, base: type) -> Any:
    home, _, name = origin.rpartition(".")
    if origin.startswith(_KNOWN_HOMES) and "__" not in home:
        try:
            kind = vars(importlib.import_module(home)).get(name)
        except ImportError:
            kind = None
        defined_there = inspect.isclass(kind) and f"{kind.__module__}.".startswith(_KNOWN_HOMES)
        if defined_there and issubclass(kind, base):  # type: ignore[arg-type]
            return kind
    raise _unknown(origin)


def _unknown(what: str) -> ModelError:
    return ModelError(
        f"The file is a whole module that needs pickled code ({what}), which Overread never "
        "runs. " + EXPORT_ADVICE
    )
