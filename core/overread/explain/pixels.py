"""Between tensors of one image and the bytes that are stored."""

import numpy as np
import torch
from torch import Tensor

from overread.domain.case_pictures import Pixels


def as_pixels(image: Tensor) -> Pixels:
    values = (image[0].detach().cpu().clamp(0, 1) * 255).round().byte().movedim(0, -1)
    return values.squeeze(-1).contiguous().numpy()


def as_tensor(pixels: Pixels) -> Tensor:
    return torch.tensor(np.atleast_3d(pixels)).movedim(-1, 0)[None] / 255
