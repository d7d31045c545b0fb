"""Saying what to change when a device cannot hold or run a training."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from overread.domain.errors import InputError
from overread.inference.devices import describe, is_out_of_memory


@contextmanager
def within_limits(device: torch.device, batch_size: int) -> Iterator[None]:
    """Unlike scoring, it never goes on in smaller batches, which would give another model."""
    try:
        yield
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise InputError(
                f"There is too little memory on the {describe(device)} to train on {batch_size} "
                "images at once. Close other programs, or give a smaller --batch-size."
            ) from error
        # Apple's GPUs lack some layers, such as pooling to a size that does not divide the input.
        if device.type == "mps" and "MPS" in str(error):
            raise InputError(
                "This network cannot be trained on Apple's GPU. Give --device cpu."
            ) from error
        raise
