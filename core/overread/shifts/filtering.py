"""Filters that are stated by what they do to each spatial frequency."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

# The transform is slow at sizes with large prime factors.
_SIZE_STEP = 16


def frequencies(rows: int, columns: int) -> tuple[Tensor, Tensor]:
    """Down and across, in cycles per pixel, laid out as a real 2-D transform is."""
    return torch.fft.fftfreq(rows)[:, None], torch.fft.rfftfreq(columns)


def roomy(length: float) -> int:
    return int(-(-length // _SIZE_STEP) * _SIZE_STEP)


def filtered(images: Tensor, response: Callable[[int, int], Tensor], reach: int) -> Tensor:
    """Edge pixels are repeated for `reach` pixels, so that one side does not leak into the other.

    `response` is given the padded size.
    """
    rows, columns = images.shape[2:]
    size = roomy(rows + 2 * reach), roomy(columns + 2 * reach)
    margins = (reach, size[1] - columns - reach, reach, size[0] - rows - reach)
    spectrum = torch.fft.rfft2(functional.pad(images, margins, mode="replicate"))
    whole: Tensor = torch.fft.irfft2(spectrum * response(*size).to(images.device), size)
    return whole[..., reach : reach + rows, reach : reach + columns]
