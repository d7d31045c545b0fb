"""Reading the tensors of a checkpoint without running any code that it holds."""

import pickle
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from overread_models.errors import ModelError

StateDict = dict[str, torch.Tensor]

_CONTAINER_KEYS = ("state_dict", "model_state_dict", "model", "net", "model_state", "weights")
_WRAPPER_PREFIXES = ("module.", "model.", "_orig_mod.", "net.")
_EXPORT_ADVICE = "Ask its author to export it with torch.save(model.state_dict(), 'weights.pth')."
# Training scripts save these beside the weights. Their values are never needed.
_BYSTANDERS = (
    "argparse.Namespace",
    "numpy.dtype",
    "numpy.ndarray",
    "pathlib.PosixPath",
    "pathlib.WindowsPath",
    *(
        f"numpy.{core}.multiarray.{name}"
        for core in ("core", "_core")
        for name in ("scalar", "_reconstruct")
    ),
)


class _Ignored:
    """Stands in for a bystander, so that not even numpy's own constructors run."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


def read_state_dict(path: Path) -> StateDict:
    try:
        with path.open("rb") as stream:
            start = stream.read(9)
    except OSError as error:
        raise ModelError(f"The checkpoint {path} cannot be read: {error.strerror}.") from error
    content = _read_safetensors(path) if start[8:] == b"{" else _read_torch_file(path)
    return _without_wrappers(_find_tensors(content, path))


def _read_safetensors(path: Path) -> StateDict:
    try:
        return safetensors.torch.load_file(path)
    except Exception as error:
        raise ModelError(
            f"{path.name} is a damaged safetensors file ({error}). Copy it again."
        ) from error


def _read_torch_file(path: Path) -> object:
    stand_ins: list[Any] = [(_Ignored, name) for name in _BYSTANDERS]
    try:
        with (
            torch.serialization.safe_globals(stand_ins),
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as stream,
        ):
            return torch.load(stream, map_location="cpu", weights_only=True)
    except Exception as error:
        wanted = re.search(r"GLOBAL (\S+)", str(error))
        if isinstance(error, pickle.UnpicklingError) and wanted:
            raise ModelError(
                f"{path.name} holds pickled code ({wanted[1]}), which Overread never runs. "
                + _EXPORT_ADVICE
            ) from error
        raise ModelError(
            f"{path.name} is damaged, or is not a PyTorch state dict or a safetensors file. "
            + _EXPORT_ADVICE
        ) from error


def _find_tensors(content: object, path: Path) -> StateDict:
    while isinstance(content, Mapping) and content:
        if all(isinstance(value, torch.Tensor) for value in content.values()):
            return {str(key): value for key, value in content.items()}
        content = next(
            (content[key] for key in _CONTAINER_KEYS if isinstance(content.get(key), Mapping)), None
        )
    raise ModelError(f"No model weights were found in {path.name}. {_EXPORT_ADVICE}")


def _without_wrappers(state: StateDict) -> StateDict:
    for prefix in _WRAPPER_PREFIXES:
        if all(key.startswith(prefix) for key in state):
            return _without_wrappers({key.removeprefix(prefix): at for key, at in state.items()})
    return state
