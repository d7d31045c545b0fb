"""Calling any network in one way: a batch of images in, and a row of numbers for each out."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from overread_models.card import Loading
from overread_models.errors import ModelError
from overread_models.network import Network

_LIKELY_BATCHES = (1, 2, 3, 4, 5, 8, 10, 16, 32)
_PYTHON_FAULTS = (RuntimeError, AssertionError, ValueError, TypeError, AttributeError, LookupError)
FAULTS = (*_PYTHON_FAULTS, torch.jit.Error)
"""How a network fails on an input that it was not made for."""


class SeveralOutputs(ModelError):
    """The card has to say which output holds the scores."""


class Runner(torch.nn.Module):
    def __init__(self, network: Network, loading: Loading) -> None:
        super().__init__()
        # Faster, but other people's graphs may rely on the usual order in memory.
        is_own = bool(network.architectures) and any(True for _ in network.module.parameters())
        is_own &= not network.is_3d
        self._layout = torch.channels_last if is_own else torch.contiguous_format
        if is_own:
            network.module.to(memory_format=self._layout)
        self.module = network.module
        self.batch = network.batch
        self._network, self._loading = network, loading

    def find_batch_size(self, image: Tensor) -> None:
        """Tracing can build the example's batch size into a graph that does not declare it."""
        if self.batch or not self._network.may_fix_batch:
            return
        first_fault = None
        for batch in (None, *_LIKELY_BATCHES):
            self.batch = batch
            try:
                with torch.no_grad():
                    for count in (1,) if batch else (1, 3):
                        self(image.expand(count, *image.shape[1:]))
            except ModelError:
                raise
            except FAULTS as fault:
                first_fault = first_fault or fault
            else:
                return
        self.batch = None
        assert first_fault
        raise first_fault

    def forward(self, images: Tensor) -> Tensor:
        if self._loading.transposed:
            images = images.mT
        if self._network.channels_at_end:
            images = images.movedim(1, -1)
        if self._network.whole_numbers:
            images = images.round().to(self._network.whole_numbers)
        rows = torch.cat([self._run(part) for part in images.split(self.batch or len(images))])
        if not (columns := self._loading.columns):
            return rows
        if max(columns) >= rows.shape[1]:
            raise ModelError(
                f"The card's columns go up to {max(columns)}, but the model's {rows.shape[1]} "
                "outputs are counted from 0. Correct columns under [loading]."
            )
        return rows[:, list(columns)]

    def _run(self, images: Tensor) -> Tensor:
        count = len(images)
        if self.batch and count < self.batch:
            images = torch.cat([images, images[-1:].expand(self.batch - count, *images.shape[1:])])
        # TorchScript's optimiser rewrites the graph after a few calls, which moves the scores.
        with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            result = self.module(images.contiguous(memory_format=self._layout))
        output = self._chosen(result, len(images))
        if not _has_rows(output, len(images)):
            raise RuntimeError(f"{len(images)} images gave outputs of {list(output.shape)}")
        if not _is_flat(output):
            raise ModelError(
                f"The model gives a map ({' x '.join(map(str, output.shape[1:]))}) for each image, "
                "not a score for each label. Overread audits classifiers; if this is one, check "
                "the size on its card."
            )
        return output.reshape(len(images), -1)[:count].float()

    def _chosen(self, result: Any, count: int) -> Tensor:
        # A TorchScript object could have a method of this name, which nothing has checked.
        if isinstance(result, tuple) and hasattr(result, "_asdict"):
            result = result._asdict()
        if not isinstance(result, Mapping):
            result = dict(enumerate(result if isinstance(result, list | tuple) else [result]))
        numbers = {
            name: each
            for name, each in result.items()
            if isinstance(each, Tensor) and each.is_floating_point()
        }
        if not numbers:
            raise ModelError("The model gives no scores. Ask its author for an export that does.")
        wanted = self._loading.output
        if wanted is None:
            flat = [each for each in numbers.values() if _has_rows(each, count) and _is_flat(each)]
            if len(flat) == 1 or len(numbers) == 1:
                return next(iter(flat or numbers.values()))
        else:
            name = dict(enumerate(result)).get(wanted) if isinstance(wanted, int) else wanted
            if name in numbers:
                return numbers[name]
        listed = ", ".join(f"{name!r} of {list(each.shape[1:])}" for name, each in numbers.items())
        raise SeveralOutputs(
            f"The model's outputs are {listed}. Under [loading] on the card, say which holds the "
            f"scores, as in output = {next(iter(numbers))!r}."
        )


def _has_rows(output: Tensor, count: int) -> bool:
    # A squeeze drops the batch from a single image's output.
    return (output.ndim > 0 and len(output) == count) or (count == 1 and output.ndim < 2)


def _is_flat(output: Tensor) -> bool:
    return sum(side > 1 for side in output.shape[1:]) <= 1
