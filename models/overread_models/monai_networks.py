"""Building the network that a bundle defines, if its class is on a short list."""

import warnings
from typing import Any

import torch
import torchvision

from overread_models.checkpoints import StateDict, renamed, tensors_in, under
from overread_models.errors import EXPORT_ADVICE, ModelError, gist
from overread_models.monai_config import has_expression
from overread_models.network import (
    Network,
    check_tensors,
    count_parameters,
    seems_3d,
    stem_channels,
)
from overread_models.state_dicts import describe_misfit, fill, misfits

_CLASSES = frozenset(
    {"DenseNet", "EfficientNetBN", "ResNet", "SENet154", "TorchVisionFCModel", "Classifier"}
    | {f"{name}{depth}" for name in ("DenseNet", "Densenet") for depth in (121, 169, 201, 264)}
    | {f"densenet{depth}" for depth in (121, 169, 201, 264)}
    | {f"resnet{depth}" for depth in (10, 18, 34, 50, 101, 152, 200)}
    | {"SEResNet50", "SEResNet101", "SEResNet152", "SEResNext50", "SEResNext101"}
)
_PLAIN_OPTIONS = frozenset({"num_classes", "in_chans", "drop_rate", "dropout", "model_name"})
_DOWNLOADS = ("pretrained", "weights", "progress")


def architecture_named(definition: dict[str, Any]) -> str | None:
    """As a card would name it, if the bundle builds an unchanged torchvision or timm network."""
    target = str(definition.get("_target_"))
    if not _options(definition).keys() <= _PLAIN_OPTIONS:
        return None
    if target.startswith("torchvision.models."):
        return f"torchvision/{target.rpartition('.')[2]}"
    if target in ("timm.create_model", "timm.models.create_model"):
        return f"timm/{definition.get('model_name')}"
    return None


def can_be_built(definition: dict[str, Any]) -> bool:
    home, _, name = str(definition.get("_target_")).rpartition(".")
    known = name in _CLASSES and (not home or home.startswith("monai.networks.nets"))
    return known and not has_expression(list(_options(definition).values()))


def defined_network(definition: dict[str, Any], content: object) -> Network:
    target = str(definition.get("_target_"))
    name = target.rpartition(".")[2]
    options = _options(definition)
    state = _tensors(content)
    check_tensors(state.values())
    if not can_be_built(definition):
        raise ModelError(
            f"Building the bundle's network ({target}) would run the bundle's own code, which "
            "Overread never does. " + EXPORT_ADVICE
        )
    try:
        module = _build(name, options, any(definition.get(key) for key in _DOWNLOADS[:2]))
    except Exception as error:
        raise ModelError(
            f"The bundle's network ({target}) cannot be built: {gist(error)}. " + EXPORT_ADVICE
        ) from error
    if faults := misfits(module.state_dict(), state):
        raise ModelError(f"{describe_misfit(name, faults)} Download the bundle again.")
    fill(module, state)
    return Network(
        module=module,
        format="PyTorch state dict",
        library="monai",
        name=" ".join([name, *([options["model_name"]] if "model_name" in options else [])]),
        parameters=count_parameters(module),
        channels=stem_channels(module.parameters()),
        channels_are_guessed=True,
        is_3d=seems_3d(module.parameters()),
    )


def _options(definition: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in definition.items()
        if not str(key).startswith("_") and key not in _DOWNLOADS
    }


def _tensors(content: object) -> StateDict:
    nested = content.get("model", content.get("state_dict")) if isinstance(content, dict) else None
    state = renamed(tensors_in(nested or content))
    return under(state, "module.") or state


def _build(name: str, options: dict[str, Any], pretrained: bool) -> torch.nn.Module:
    from monai.networks import nets

    if name == "TorchVisionFCModel":
        inner = options.get("model_name", "resnet18")
        if inner not in torchvision.models.list_models(torchvision.models):
            raise ValueError(f"'{inner}' is not a torchvision classifier")
        if inner in ("inception_v3", "googlenet"):
            # torchvision turns this on with its published weights, which are not fetched here.
            options = {"transform_input": pretrained, "init_weights": False} | options
    elif name == "EfficientNetBN":
        options = options | {"pretrained": False}
    with warnings.catch_warnings(action="ignore"):
        module: torch.nn.Module = getattr(nets, name)(**options)
    return module
