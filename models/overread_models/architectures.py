"""Building the architecture that a card names, and loading weights into it strictly."""

import difflib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import torchvision

from overread_models.card import ModelCard
from overread_models.checkpoints import StateDict, read_state_dict
from overread_models.errors import ModelError

_LIBRARIES = ("torchvision", "timm")


@dataclass(frozen=True)
class Network:
    module: torch.nn.Module
    library: str


def load_network(weights: Path, card: ModelCard) -> Network:
    """In float32 and evaluation mode, on the CPU. Every tensor must fit; none is left random."""
    state = read_state_dict(weights)
    if not all(tensor.isfinite().all() for tensor in state.values() if tensor.is_floating_point()):
        raise ModelError("Some weights are not numbers: training diverged. Use another checkpoint.")
    misfits = []
    for network in _candidates(card, state):
        if not (faults := _misfits(network.module.state_dict(), state)):
            if getattr(network.module, "transform_input", False) is None:
                raise ModelError(
                    f"torchvision's {card.architecture} may rescale its input itself, and the "
                    "weights do not say whether. Under [input], set transform_input = true if it "
                    "was trained from torchvision's pretrained weights, and otherwise false."
                )
            network.module.load_state_dict(state, strict=True)
            network.module.eval().requires_grad_(False)
            return network
        misfits.append(faults)
    if not misfits:
        raise _unknown_architecture(card.architecture)
    faults = min(misfits, key=len)
    raise ModelError(
        f"The weights do not fit a {card.architecture} with {len(card.labels)} label(s) and "
        f"{card.input.channels} channel(s): {len(faults)} tensor(s) differ, such as "
        f"{'; '.join(faults[:2])}. Check the card's architecture, labels and channels."
    )


def _candidates(card: ModelCard, state: StateDict) -> Iterator[Network]:
    library, _, name = card.architecture.rpartition("/")
    # A binary model has either one output or one for each class.
    widths = (2, 1) if card.task == "binary" and len(card.labels) == 2 else (len(card.labels),)
    for candidate in _LIBRARIES:
        if library not in ("", candidate) or name not in _names(candidate):
            continue
        for outputs in widths:
            with warnings.catch_warnings(action="ignore"):
                build = _from_torchvision if candidate == "torchvision" else _from_timm
                module = build(name, outputs, card, state)
            yield Network(module, candidate)


def _from_torchvision(
    name: str, outputs: int, card: ModelCard, state: StateDict
) -> torch.nn.Module:
    options: dict[str, Any] = {}
    if name in ("inception_v3", "googlenet"):
        has_side_head = any(key.lower().startswith("aux") for key in state)
        options = {
            "aux_logits": has_side_head,
            "init_weights": False,
            "transform_input": card.input.transform_input,
        }
    module: torch.nn.Module = torchvision.models.get_model(name, num_classes=outputs, **options)
    if card.input.channels == 1:
        stem = next(layer for layer in module.modules() if isinstance(layer, torch.nn.Conv2d))
        stem.in_channels, stem.weight = 1, torch.nn.Parameter(stem.weight[:, :1].clone())
    return module


def _from_timm(name: str, outputs: int, card: ModelCard, state: StateDict) -> torch.nn.Module:
    import timm

    options: dict[str, Any] = {"num_classes": outputs, "in_chans": card.input.channels}
    try:
        # Transformers are built for one input size; other models take no such argument.
        return timm.create_model(name, img_size=card.input.size, **options)
    except TypeError:
        return timm.create_model(name, **options)


def _names(library: str) -> list[str]:
    if library == "torchvision":
        return list(torchvision.models.list_models(torchvision.models))
    import timm

    return [*timm.list_models(), *timm.list_pretrained()]


def _misfits(expected: StateDict, given: StateDict) -> list[str]:
    faults = [
        f"{key} is {list(given[key].shape)}, not {list(tensor.shape)}"
        for key, tensor in expected.items()
        if key in given and given[key].shape != tensor.shape
    ]
    # Checkpoints from before PyTorch 0.4.1 lack this counter, which inference never reads.
    faults += [
        f"{key} is missing"
        for key in expected
        if key not in given and not key.endswith("num_batches_tracked")
    ]
    return faults + [f"{key} is left over" for key in given if key not in expected]


def _unknown_architecture(name: str) -> ModelError:
    known = [each for library in _LIBRARIES for each in _names(library)]
    close = difflib.get_close_matches(name.rpartition("/")[2].lower(), known, 1)
    hint = f"Did you mean {close[0]}?" if close else "Ask the model's author for its name."
    return ModelError(f"'{name}' is not a torchvision or timm architecture. {hint}")
