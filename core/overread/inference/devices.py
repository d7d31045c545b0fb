from collections.abc import Iterator
from contextlib import contextmanager

import torch

from overread.domain.errors import InputError
from overread.domain.settings import Device

_MOST_LANES = 8
# torch and the libraries under it tell this fault apart only in words.
_OUT_OF_MEMORY = ("out of memory", "alloc_failed", "can't allocate memory", "not enough memory")


def available_devices() -> list[torch.device]:
    """Fastest first."""
    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [torch.device(name) for name, present in (found | {"cpu": True}).items() if present]


def choose_device(wanted: Device) -> torch.device:
    device = next((each for each in available_devices() if wanted in ("auto", each.type)), None)
    if device is None:
        raise InputError(f"This computer has no usable {wanted} device. Choose auto or cpu.")
    # By default CUDA convolutions drop to 10-bit mantissas, which moves scores.
    torch.backends.cudnn.allow_tf32 = False
    return device


def describe(device: torch.device) -> str:
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type


def is_out_of_memory(error: RuntimeError) -> bool:
    return any(sign in str(error).lower() for sign in _OUT_OF_MEMORY)


@contextmanager
def lanes_for(device: torch.device) -> Iterator[int]:
    """How many batches to score at once.

    Cores that each take a whole batch never wait for one another, as they do at every layer
    when they share one.
    """
    cores = torch.get_num_threads()
    lanes = min(cores, _MOST_LANES) if device.type == "cpu" else 1
    torch.set_num_threads(cores // lanes)
    try:
        yield lanes
    finally:
        torch.set_num_threads(cores)
