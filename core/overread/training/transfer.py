"""Giving a new network its outputs and channels, and the weights of an older one."""

from torch import Tensor, nn

from overread_models.architectures import UNSET_OUTPUTS
from overread_models.checkpoints import StateDict, under
from overread_models.errors import ModelError
from overread_models.state_dicts import describe_misfit


def shaped(module: nn.Module, outputs: int, channels: int) -> StateDict:
    """The tensors of a network that was just built, for that many outputs and channels."""
    state = dict(module.state_dict())
    for key in _head_keys(module):
        state[key] = state[key][:outputs]
    for key in _stem_keys(module):
        state[key] = _with_channels(state[key], channels)
    return state


def transferred(
    module: nn.Module, fresh: StateDict, given: StateDict, name: str, *, same_task: bool
) -> tuple[StateDict, list[str]]:
    """Every tensor but the head's must come from `given`. The notes say what did not fit."""
    heads, notes = _head_keys(module), []
    given = _unwrapped(given, fresh)
    for key in _stem_keys(module):
        channels = fresh[key].shape[1]
        if key in given and given[key].ndim == fresh[key].ndim and given[key].shape[1] != channels:
            notes.append(
                f"The first layer was adapted from {given[key].shape[1]} channel(s) to {channels}."
            )
            given[key] = _with_channels(given[key], channels)
    unfit = [key for key in fresh if key not in given or given[key].shape != fresh[key].shape]
    unfit = [key for key in unfit if not key.endswith("num_batches_tracked")]
    # A head of several layers, such as VGG's classifier, may have been replaced whole.
    tops = tuple(f"{key.partition('.')[0]}." for key in heads)
    if faults := [key for key in unfit if not key.startswith(tops)]:
        raise ModelError(
            f"{describe_misfit(name, faults)} Name the architecture that they were made for."
        )
    anew = {*unfit, *heads} if unfit or not same_task else set()
    notes.append(
        "The head of the starting weights was made for other labels, and was replaced."
        if anew
        else "The head of the starting weights fits, and was kept."
    )
    return fresh | {key: given[key] for key in fresh if key in given and key not in anew}, notes


def _head_keys(module: nn.Module) -> list[str]:
    return [
        f"{name}.{key}"
        for name, layer in module.named_modules()
        if isinstance(layer, nn.Linear | nn.Conv2d) and len(layer.weight) == UNSET_OUTPUTS
        for key in layer.state_dict()
    ]


def _stem_keys(module: nn.Module) -> list[str]:
    return [
        f"{name}.weight"
        for name, layer in module.named_modules()
        if isinstance(layer, nn.Conv2d | nn.Conv3d) and (layer.in_channels, layer.groups) == (3, 1)
    ]


def _with_channels(kernels: Tensor, channels: int) -> Tensor:
    """A grey image then gives the same response as before."""
    if kernels.shape[1] == channels:
        return kernels
    return (kernels.sum(dim=1, keepdim=True) / channels).repeat_interleave(channels, dim=1)


def _unwrapped(given: StateDict, wanted: StateDict) -> StateDict:
    """A scripted or pickled network often lies inside its author's own class."""
    first = next(iter(wanted))
    prefixes = [key.removesuffix(first) for key in given if f".{key}".endswith(f".{first}")]
    return under(given, min(prefixes, key=len, default=""))
