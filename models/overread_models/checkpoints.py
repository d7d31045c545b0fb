"""Finding the sets of weights in whatever a training script saved."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import torch

from overread_models.fingerprints import recognise
from overread_models.inert_pickle import StandIn

StateDict = dict[str, torch.Tensor]

_DEEPEST = 4
_AVERAGED = re.compile(r"(?<![a-z])(ema|swa|avg|averaged?)(?![a-z])|emamodel|modelema")
# DenseNet's layers were once named "norm.1", and DataParallel was often put around "features".
_RENAMINGS = (
    (re.compile(r"(denselayer\d+\.(?:norm|conv))\.([12])\."), r"\1\2."),
    (re.compile(r"\bfeatures\.module\."), "features."),
    (re.compile(r"\b_orig_mod\."), ""),
)


@dataclass(frozen=True)
class WeightSet:
    name: str
    """The keys that lead to it, and its prefix."""
    content: StateDict | StandIn
    """Tensors without their prefix, or a whole pickled module."""
    beside: StateDict = field(default_factory=dict)
    """Tensors of the same dictionary that lack the prefix."""

    @property
    def is_averaged(self) -> bool:
        return bool(_AVERAGED.search(self.name.lower()))

    def answers_to(self, name: str) -> bool:
        return f".{name.strip('.')}." in f".{self.name}."


def weight_sets(content: object) -> list[WeightSet]:
    """Without repeats, in the order of the file."""
    found: list[WeightSet] = []
    for each in _search(content, (), set()):
        if not any(_same(each.content, other.content) for other in found):
            found.append(each)
    return found


def renamed(state: Mapping[str, torch.Tensor]) -> StateDict:
    def modern(key: str) -> str:
        for old, new in _RENAMINGS:
            key = old.sub(new, key)
        return key

    return {modern(key): tensor for key, tensor in state.items()}


def tensors_in(content: object) -> StateDict:
    entries = content.entries if isinstance(content, StandIn) else content
    if not isinstance(entries, Mapping):
        return {}
    return {str(key): value for key, value in entries.items() if isinstance(value, torch.Tensor)}


def under(state: StateDict, prefix: str) -> StateDict:
    return {key[len(prefix) :]: at for key, at in state.items() if key.startswith(prefix)}


def _search(content: object, path: tuple[str, ...], seen: set[int]) -> Iterator[WeightSet]:
    if id(content) in seen or len(path) > _DEEPEST:
        return
    seen.add(id(content))
    if isinstance(content, StandIn) and content.is_module:
        # A loss is a module too, but has no weights of its own.
        if content.attributes["_modules"] or not path:
            yield WeightSet(".".join(path), content)
        return
    state = renamed(tensors_in(content))
    if any(key.endswith("weight") and tensor.ndim > 1 for key, tensor in state.items()):
        yield from _split(state, path)
    if isinstance(content, StandIn):
        content = content.entries
    if isinstance(content, list | tuple):
        content = dict(enumerate(content))
    if isinstance(content, Mapping):
        for key, value in content.items():
            if isinstance(value, Mapping | list | tuple | StandIn):
                yield from _search(value, (*path, str(key)), seen)


def _split(state: StateDict, path: tuple[str, ...]) -> Iterator[WeightSet]:
    prefixes = _network_prefixes(state, "") or [_common_prefix(state)]
    beside = {key: at for key, at in state.items() if not key.startswith(tuple(prefixes))}
    for prefix in prefixes:
        yield WeightSet(".".join((*path, prefix)).strip("."), under(state, prefix), beside)


def _network_prefixes(state: StateDict, prefix: str) -> list[str]:
    """The shortest prefixes under which a known architecture lies."""
    if recognise(state):
        return [prefix]
    if prefix.count(".") > _DEEPEST:
        return []
    branches = dict.fromkeys(key.partition(".")[0] + "." for key in state if "." in key)
    return [
        found
        for branch in branches
        for found in _network_prefixes(under(state, branch), prefix + branch)
    ]


def _common_prefix(state: StateDict) -> str:
    keys = [key for key in state if key.endswith(".weight")]
    prefix = ""
    while len(branches := {key[len(prefix) :].partition(".")[0] for key in keys}) == 1:
        if branches == {"weight"}:
            break
        prefix += branches.pop() + "."
    return prefix


def _same(one: StateDict | StandIn, other: StateDict | StandIn) -> bool:
    if isinstance(one, StandIn) or isinstance(other, StandIn):
        return False
    return one.keys() == other.keys() and all(torch.equal(one[key], other[key]) for key in one)
