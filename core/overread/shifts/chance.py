"""Random draws that belong to an image, so that batch size, order and device change nothing."""

import hashlib
from collections.abc import Callable, Sequence

import torch
from torch import Tensor


class Chance:
    """One generator for each image of a batch. The level is no part of the seed, so all the
    levels of a shift use the same draws and differ in strength alone.

    A slice is named "volume/index". It shares its volume's draws, but has noise of its own.
    """

    def __init__(self, seed: int, images: Sequence[str], shift: str) -> None:
        self._generators = [_generator(seed, image.partition("/")[0], shift) for image in images]
        self._own_generators = [_generator(seed, image, shift) for image in images]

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
