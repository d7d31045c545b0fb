"""Shaping a network's first and last layers to the tensors that a checkpoint holds."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import nn

from overread_models.architectures import UNSET_OUTPUTS
from overread_models.card import HeadLayer
from overread_models.checkpoints import StateDict, under
from overread_models.errors import EXPORT_ADVICE, ModelError

_WITHOUT_TENSORS: dict[str, Callable[[], nn.Module]] = {
    "dropout": nn.Identity,
    "relu": nn.ReLU,
    "leakyrelu": nn.LeakyReLU,
    "elu": nn.ELU,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "hardswish": nn.Hardswish,
    "mish": nn.Mish,
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
    "softmax": lambda: nn.Softmax(dim=1),
    "logsoftmax": lambda: nn.LogSoftmax(dim=1),
}
_FLAT_LAYERS = (nn.Linear, nn.Dropout, nn.ReLU, nn.Hardswish)
_MOST_LAYERS = 9


@dataclass(frozen=True)
class Head:
    state: StateDict
    """The whole network's, with the head's tensors named as it now has them."""
    replaced: bool = False
    note: str | None = None
    question: str | None = None


def fit_stem(module: nn.Module, state: StateDict) -> None:
    for name, layer in module.named_modules():
        if isinstance(layer, nn.Conv2d | nn.Conv3d) and (layer.in_channels, layer.groups) == (3, 1):
            given = state.get(f"{name}.weight")
            if given is not None and given.ndim == layer.weight.ndim and given.shape[1] != 3:
                layer.in_channels = given.shape[1]
                layer.weight = nn.Parameter(
                    torch.empty(len(layer.weight), given.shape[1], *layer.kernel_size)
                )
                _fit_bias(layer, f"{name}.bias" in state)


def fit_head(
    module: nn.Module, state: StateDict, beside: StateDict, declared: Sequence[HeadLayer]
) -> Head:
    """`beside` holds the head if the author's class kept it outside the network."""
    outputs = [
        name
        for name, layer in module.named_modules()
        if isinstance(layer, nn.Linear | nn.Conv2d) and len(layer.weight) == UNSET_OUTPUTS
    ]
    if not outputs:
        return Head(state)
    for name in outputs:
        _resize(module.get_submodule(name), under(state, f"{name}."))
    last = outputs[-1]
    places = [last]
    parent = last.rpartition(".")[0]
    container = module.get_submodule(parent)
    if isinstance(container, nn.Sequential) and all(
        isinstance(layer, _FLAT_LAYERS) for layer in container
    ):
        places.append(parent)
    own = under(state, f"{last}.")
    if beside and not own:
        place = last if under(state, f"{places[-1]}.") else places[-1]
        return _replace(module, place, state, beside, declared)
    if _kind(own) == "linear" and any(
        at.shape[1:] == own["weight"].shape[:1] for at in beside.values()
    ):
        # The author's layers follow the network's own last one.
        tensors = {f"network's {last}.{key}": at for key, at in own.items()} | beside
        return _replace(module, last, _without(state, last), tensors, declared)
    stock = module.get_submodule(places[-1]).state_dict()
    unchanged = _shapes(under(state, f"{places[-1]}.")) == _shapes(stock)
    if unchanged and not declared:
        return Head(state)
    if len(places) == 2 and (unchanged or not _only_last_differs(module, state, parent, last)):
        places.pop(0)
    tensors = under(state, f"{places[0]}.")
    if not tensors:
        return Head(state)
    return _replace(module, places[0], _without(state, places[0]), tensors, declared)


def _without(state: StateDict, place: str) -> StateDict:
    return {key: at for key, at in state.items() if not key.startswith(f"{place}.")}


def _shapes(state: StateDict) -> dict[str, torch.Size]:
    return {key: tensor.shape for key, tensor in state.items()}


def _only_last_differs(module: nn.Module, state: StateDict, parent: str, last: str) -> bool:
    def others(keys: StateDict) -> set[str]:
        return {key for key in keys if key.startswith(f"{parent}.") and f"{last}." not in key}

    return others(state) == others(module.state_dict()) and f"{last}.weight" not in state


def _resize(layer: nn.Module, tensors: StateDict) -> None:
    weight = tensors.get("weight")
    if weight is not None and weight.shape[1:] == layer.get_parameter("weight").shape[1:]:
        layer.weight = nn.Parameter(torch.empty(weight.shape))
        _fit_bias(layer, "bias" in tensors)


def _fit_bias(layer: nn.Module, wanted: bool) -> None:
    width = len(layer.get_parameter("weight"))
    layer.register_parameter("bias", nn.Parameter(torch.empty(width)) if wanted else None)


def _replace(
    module: nn.Module,
    place: str,
    body: StateDict,
    tensors: StateDict,
    declared: Sequence[HeadLayer],
) -> Head:
    names = sorted({key.rpartition(".")[0] for key in tensors}, key=_naturally)
    groups = {name: under(tensors, f"{name}.") if name else tensors for name in names}
    kinds = [_kind(group) for group in groups.values()]
    if None in kinds or "linear" not in kinds:
        # Left for the strict comparison, which names them.
        return Head(body | {f"{place}.{key}": at for key, at in tensors.items()})
    ordered = _in_order(groups, declared)
    found = _kinds(ordered)
    note = question = None
    if not declared and found != ["linear"]:
        question = (
            f"The network's head was replaced by layers ({', '.join(found)}) whose activations a "
            "checkpoint does not record. Ask its author, and list every layer under [loading] "
            f"on the card, as in head = {_example(found)}."
        )
    elif not declared and names != [""]:
        note = (
            "The head was replaced, and has one linear layer. Any layer before it is taken to be "
            "dropout; if not, list the layers as head under [loading]."
        )
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    state, remaining = dict(body), iter(ordered)
    for position, kind in enumerate(declared or found):
        if kind in _WITHOUT_TENSORS:
            layers[str(position)] = _WITHOUT_TENSORS[kind]()
        else:
            layers[str(position)] = _layer(kind, group := next(remaining))
            state |= {f"{place}.{position}.{key}": at for key, at in group.items()}
    module.set_submodule(place, nn.Sequential(layers))
    return Head(state, names != [""], note, question)


def _in_order(groups: dict[str, StateDict], declared: Sequence[HeadLayer]) -> list[StateDict]:
    """Files do not record the order in which layers are called, so only one may be possible."""
    chains = list(_chains(groups, None)) if len(groups) <= _MOST_LAYERS else []
    if chains and not declared:
        return chains[0]
    wanted = [kind for kind in declared if kind not in _WITHOUT_TENSORS]
    fitting = [chain for chain in chains if _kinds(chain) == wanted]
    if len(fitting) == 1:
        return fitting[0]
    if chains and not fitting:
        raise ModelError(
            f"The card's head does not fit the checkpoint, whose layers with tensors are "
            f"{', '.join(_kinds(chains[0]))}. Correct head under [loading]."
        )
    raise ModelError(
        f"The checkpoint does not show how the head's layers ({', '.join(list(groups)[:8])}) are "
        "joined. If some play no part in the scores, list them as ignore under [loading]. "
        + EXPORT_ADVICE
    )


def _chains(groups: dict[str, StateDict], width: int | None) -> Iterator[list[StateDict]]:
    """The orders in which the widths meet, and numbered layers such as fc1 and fc2 ascend."""
    if not groups:
        yield []
    firsts = {re.sub(r"\d+", "", name): name for name in reversed(groups)}
    for name in sorted(firsts.values()):
        shape = groups[name]["weight"].shape
        if width in (None, shape[-1]):
            others = {other: group for other, group in groups.items() if other != name}
            yield from ([groups[name], *rest] for rest in _chains(others, shape[0]))


def _kinds(groups: list[StateDict]) -> list[str]:
    return [str(_kind(group)) for group in groups]


def _kind(tensors: StateDict) -> str | None:
    weight = tensors.get("weight")
    if weight is None:
        return None
    if weight.ndim == 2:
        return "linear"
    if weight.ndim == 1 and "bias" in tensors:
        return "batchnorm" if "running_mean" in tensors else "layernorm"
    return None


def _layer(kind: str, tensors: StateDict) -> nn.Module:
    shape = tensors["weight"].shape
    if kind == "linear":
        return nn.Linear(shape[1], shape[0], bias="bias" in tensors)
    return nn.BatchNorm1d(shape[0]) if kind == "batchnorm" else nn.LayerNorm(shape[0])


def _example(kinds: list[str]) -> str:
    layers = [*kinds[:-1], "relu", "dropout", kinds[-1]] if len(kinds) > 1 else kinds
    return str(layers).replace("'", '"')


def _naturally(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(6), name)
