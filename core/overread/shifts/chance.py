"""Random draws that belong to an image, so that batch size, order and device change nothing."""

import hashlib
from collections.abc import Sequence

import torch
from torch import Tensor


class Chance:
    """One generator for each image of a batch. The level is no part of the seed, so all the
    levels of a shift use the same draws and differ in strength alone."""

    def __init__(self, seed: int, images: Sequence[str], shift: str) -> None:
        self._generators = [
            torch.Generator().manual_seed(_derive(f"{seed}/{image}/{shift}")) for image in images
        ]

    def uniform(self, *shape: int) -> Tensor:
        return torch.stack([torch.rand(shape, generator=each) for each in self._generators])

    def normal(self, *shape: int) -> Tensor:
        return torch.stack([torch.randn(shape, generator=each) for each in self._generators])


def _derive(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7])
