"""Random draws that belong to an image, so that batch size, order and device change nothing."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property

import torch
from torch import Tensor


class Chance:
    """One generator for each image of a batch. The level is no part of the seed, so all the
    levels of a shift use the same draws and differ in strength alone.

    A slice is named "volume/index". It shares its volume's draws, but has noise of its own.
    """

    def __init__(self, seed: int, images: Sequence[str], shift: str) -> None:
        self._seed, self._images, self._shift = seed, images, shift

    @cached_property
    def _generators(self) -> list[torch.Generator]:
        volumes = (image.partition("/")[0] for image in self._images)
        return [_generator(self._seed, volume, self._shift) for volume in volumes]

    @cached_property
    def _own_generators(self) -> list[torch.Generator]:
        return [_generator(self._seed, image, self._shift) for image in self._images]

    def uniform(self, *shape: int) -> Tensor:
        return torch.stack([torch.rand(shape, generator=each) for each in self._generators])

    def normal(self, *shape: int) -> Tensor:
        return torch.stack([torch.randn(shape, generator=each) for each in self._generators])

    def noise(self, *shape: int) -> Tensor:
        return torch.stack([torch.randn(shape, generator=each) for each in self._own_generators])


Shift = Callable[[Tensor, float, Chance], Tensor]


def _generator(seed: int, image: str, shift: str) -> torch.Generator:
    digest = hashlib.sha256(f"{seed}/{image}/{shift}".encode()).digest()
    return torch.Generator().manual_seed(int.from_bytes(digest[:7]))
