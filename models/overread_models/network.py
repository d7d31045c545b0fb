"""What every format's loader is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import torch

from overread_models.architectures import Architecture
from overread_models.card import Loading, ModelCard
from overread_models.errors import ModelError


@dataclass(frozen=True)
class Hints:
    """The parts of a card that bear on loading. All are empty when there is no card."""

    architecture: str = ""
    size: tuple[int, int] | None = None
    transform_input: bool | None = None
    loading: Loading = field(default_factory=Loading)
    depth: int | None = None

    @classmethod
    def of(cls, card: ModelCard) -> Self:
        spec = card.input
        return cls(card.architecture, spec.size, spec.transform_input, card.loading, spec.depth)


@dataclass
class Network:
    module: torch.nn.Module
    """In evaluation mode, on the CPU."""
    format: str
    library: str
    name: str
    """For a card that names no architecture."""
    parameters: int
    architectures: tuple[Architecture, ...] = ()
    """Only if it was built by name."""
    alike: tuple[Architecture, ...] = ()
    """Every name that the tensors fit, if they were recognised."""
    channels: int | None = None
    channels_are_guessed: bool = False
    """From its first convolution, before which it may repeat or mix them."""
    size: tuple[int, int] | None = None
    """If it takes only one."""
    is_3d: bool | None = None
    """None if its file does not tell."""
    depth: int | None = None
    """If it takes only one."""
    batch: int | None = None
    """If it takes only one."""
    may_fix_batch: bool = False
    """It may take only one batch size, and does not say which."""
    channels_at_end: bool = False
    whole_numbers: torch.dtype | None = None
    """The type of its input, if that is not a float."""
    cpu_only: bool = False
    squashings: int | None = None
    """How many sigmoids or softmaxes it ends in, if its structure tells."""
    may_have_lost_squashing: bool = False
    """Its head was a sequence of layers, whose last may have left no tensors."""
    stated: dict[str, Any] = field(default_factory=dict)
    """The keys of a card that the file states, dotted as in "input.size"."""
    untrained: tuple[int, ...] = ()
    """Outputs that mean nothing."""
    questions: dict[str, str] = field(default_factory=dict)
    """By key, what a card must settle before the network's scores can be trusted."""
    notes: list[str] = field(default_factory=list)


def count_parameters(module: torch.nn.Module) -> int:
    return sum(each.numel() for each in module.parameters())


def stem_channels(tensors: Iterable[torch.Tensor]) -> int | None:
    """The input width of the first convolution, if it is an image's."""
    first = next((each.shape[1] for each in tensors if each.ndim in (4, 5) and len(each) > 3), None)
    return first if first in (1, 3) else None


def seems_3d(tensors: Iterable[torch.Tensor]) -> bool | None:
    """Flat kernels prove nothing, as a network may apply them to each slice of a volume."""
    return any(each.ndim == 5 and min(each.shape[2:]) > 1 for each in tensors) or None


def check_tensors(tensors: Iterable[torch.Tensor]) -> None:
    for tensor in tensors:
        if tensor.is_floating_point() and not tensor.float().isfinite().all():
            raise ModelError(
                "Some weights are not numbers: training diverged. Use another checkpoint."
            )


def saved_while_training(layer: str) -> ModelError:
    return ModelError(
        f"The model was exported in training mode ({layer}), so an image's score would depend on "
        "chance or on the images beside it. Ask its author to export it after model.eval()."
    )
