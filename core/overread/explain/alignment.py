"""Laying other patients' images over one, by a smooth deformation."""

import torch
from torch import Tensor
from torch.nn import functional

from overread.explain.filters import blurred, resized

_SIDE, _KNOTS = 48, 6
_STEPS, _RATE = 30, 0.015
_STIFFNESS, _PULL, _OUTLYING = 2.0, 0.05, 0.04


def looks_of(images: Tensor, anatomy: Tensor | None) -> Tensor:
    """What is matched: the coarse picture without its exposure and, above all, the outline."""
    small = resized(images, (_SIDE, _SIDE)).mean(dim=1, keepdim=True)
    small = small - small.mean(dim=(2, 3), keepdim=True)
    small = 0.3 * small / small.std(dim=(2, 3), keepdim=True).clamp(min=0.02)
    if anatomy is None:
        return small
    return torch.cat([small, 2 * blurred(resized(anatomy, (_SIDE, _SIDE)), 1.0)], dim=1)


def aligned(images: Tensor, looks: Tensor, target: Tensor, keep: int) -> Tensor:
    """Those that fit the target's look best once they are deformed, the best first."""
    linear = torch.zeros(len(images), 2, 3, device=images.device, requires_grad=True)
    bends = torch.zeros(len(images), 2, _KNOTS, _KNOTS, device=images.device, requires_grad=True)
    optimiser = torch.optim.Adam([linear, bends], _RATE)
    for _ in range(_STEPS):
        squares = (_deformed(looks, linear, bends) - target).square()
        # Or the deformation would shrink a donor's lesion away.
        tones = _OUTLYING * (squares[:, :1] / _OUTLYING).log1p()
        misfit = torch.cat([tones, squares[:, 1:]], dim=1).mean(dim=(1, 2, 3))
        strain = _STIFFNESS * bends.square().mean((1, 2, 3)) + _PULL * linear.square().sum((1, 2))
        optimiser.zero_grad()
        torch.autograd.backward(misfit.sum() + strain.sum())
        optimiser.step()
    best = misfit.argsort()[:keep]
    # Bilinear sampling would blur them, and models notice that.
    return _deformed(images[best], linear[best].detach(), bends[best].detach(), "bicubic")


def _deformed(images: Tensor, linear: Tensor, bends: Tensor, mode: str = "bilinear") -> Tensor:
    identity = torch.eye(2, 3, device=images.device)
    grid = functional.affine_grid(identity + linear, list(images.shape), align_corners=False)
    bent = functional.interpolate(bends, images.shape[2:], mode="bilinear", align_corners=True)
    return functional.grid_sample(
        images, grid + bent.movedim(1, -1), mode, padding_mode="border", align_corners=False
    )
