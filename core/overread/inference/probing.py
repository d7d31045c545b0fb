"""Trying a network on made-up images, to learn what its file does not say and catch its faults."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor

from overread.domain.errors import InputError
from overread.inference.preprocess import normalise
from overread_models.card import InputSpec
from overread_models.errors import ModelError, gist
from overread_models.network import Network, saved_while_training
from overread_models.runner import FAULTS, Runner

# Another batch size takes other routes through the arithmetic, which differ by rounding.
_ROUNDING = 1e-3


@dataclass(frozen=True)
class Behaviour:
    outputs: int
    probabilities: bool | None
    """None if every output lay within 0 to 1, but nothing proves that it must."""
    squashed_twice: bool
    idle: tuple[int, ...]
    """Outputs that were exactly 0.5 for every image, while others moved."""


def probe(network: Network, runner: Runner, spec: InputSpec) -> Behaviour:
    images = made_up_inputs(spec)
    if network.whole_numbers:
        _check_whole_numbers(images, network.whole_numbers)
    with failing_clearly(spec), torch.no_grad():
        runner.find_batch_size(images[:1])
        first, again = runner(images[:2]), runner(images[:2])
        beside_another = runner(images[[2, 1]])
        swapped = runner(images[[1, 0]])
    if not (first.isfinite().all() and beside_another.isfinite().all()):
        raise InputError(
            "The model's outputs are not numbers. Check the range, mean and std on its card."
        )
    if not torch.allclose(first, again, rtol=1e-6, atol=1e-7):
        raise saved_while_training("one image gave two different scores")
    tolerance = _ROUNDING * float(first.abs().max().clamp(min=0.01))
    if max((first[1] - other).abs().max() for other in (beside_another[1], swapped[0])) > tolerance:
        raise saved_while_training("a score changed with the rest of the batch")
    squashings = network.squashings
    if squashings is None:
        squashings = _squashings(network, runner, images[:1])
    seen = torch.cat([first, beside_another])
    halves = (seen == 0.5).all(dim=0)
    idle = () if halves.all() else tuple(halves.nonzero().flatten().tolist())
    adds_up = seen.shape[1] > 1 and (seen.sum(1) - 1).abs().max() < 1e-5
    probabilities: bool | None = None
    if _beyond_0_to_1(seen):
        probabilities = False
    elif squashings or adds_up or idle:
        probabilities = True
    elif network.architectures:
        probabilities = False
    elif not network.whole_numbers:
        # Logits that happened to be small grow with the input, and probabilities cannot.
        with failing_clearly(spec), torch.no_grad():
            if _beyond_0_to_1(runner(torch.cat([images[2:] * 1000, images[2:] * -1000]))):
                probabilities = False
    return Behaviour(first.shape[1], probabilities, squashings > 1, idle)


def _beyond_0_to_1(outputs: Tensor) -> bool:
    return bool(((outputs - 0.5).abs() > 0.5 + 1e-6).any())


def _check_whole_numbers(images: Tensor, dtype: torch.dtype) -> None:
    low, high, limits = float(images.min()), float(images.max()), torch.iinfo(dtype)
    if high - low < 100 or low < limits.min or high > limits.max:
        raise InputError(
            f"The model takes whole numbers, but its card scales images to {low:.3g} to "
            f"{high:.3g}. For most such models, set range = [0, 255] and give no mean or std."
        )


def made_up_inputs(spec: InputSpec) -> Tensor:
    ramp = torch.linspace(0, 1, math.prod(spec.shape)).view(1, *spec.shape)
    noise = torch.rand(1, *spec.shape, generator=torch.Generator().manual_seed(0))
    return normalise(torch.stack([ramp, 0.3 * noise + 0.5 * ramp.flip(1), noise.round()]), spec)


@contextmanager
def failing_clearly(spec: InputSpec) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except FAULTS as error:
        given = f"{' x '.join(map(str, spec.shape))} {'volume' if spec.depth else 'image'}"
        raise InputError(
            f"The model does not run on a {given} with {spec.channels} "
            f"channel(s) ({gist(error)}). Check the size and channels on its card."
        ) from error


def _squashings(network: Network, runner: Runner, image: Tensor) -> int:
    """How many sigmoids or softmaxes end the path that autograd records to the scores."""
    if network.cpu_only or network.whole_numbers:
        return 0
    try:
        with torch.enable_grad():
            step = runner(image.clone().requires_grad_()).grad_fn
    except FAULTS:
        # Some graphs cannot be differentiated; the values themselves are then the only sign.
        return 0
    count = 0
    passing = ("Cat", "Slice", "Alias", "View", "Reshape", "Squeeze", "Unsqueeze", "Index", "Clone")
    while step is not None and step.name().startswith(("Sigmoid", "Softmax", *passing)):
        count += step.name().startswith(("Sigmoid", "Softmax"))
        step = step.next_functions[0][0]
    return count
