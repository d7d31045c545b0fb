"""How like its original an edited image is. Each takes one pair, in 0-1."""

from torch import Tensor
from torch.nn import functional

from overread.explain.filters import blurred

_WINDOW = 7
_STEADIERS = (0.01**2, 0.03**2)
_STRONGEST_SHARE = 0.002


def ssim(one: Tensor, other: Tensor) -> float:
    """Wang and others, 2004, with a plain 7 x 7 window and sample covariances."""

    def local(values: Tensor) -> Tensor:
        return functional.avg_pool2d(values, _WINDOW, 1)

    one, other = one.cpu().double(), other.cpu().double()
    mean, other_mean = local(one), local(other)
    squares, product = mean**2 + other_mean**2, mean * other_mean
    unbiased = _WINDOW**2 / (_WINDOW**2 - 1)
    variances = unbiased * (local(one**2 + other**2) - squares)
    covariance = unbiased * (local(one * other) - product)
    tone = (2 * product + _STEADIERS[0]) / (squares + _STEADIERS[0])
    return float((tone * (2 * covariance + _STEADIERS[1]) / (variances + _STEADIERS[1])).mean())


def sip(one: Tensor, other: Tensor) -> float:
    return float((one - other).abs().mean())


def share_outside(amounts: Tensor, mask: Tensor) -> float:
    total = float(amounts.abs().sum())
    return float((amounts.abs() * (mask < 0.5)).sum()) / total if total else 0.0


def visibility(change: Tensor) -> float:
    """The change that a small patch reaches, once grain that the eye averages out is gone."""
    smooth = blurred(change, 1.5).abs().amax(dim=1).flatten()
    return float(smooth.topk(max(1, round(_STRONGEST_SHARE * len(smooth)))).values[-1])


def graininess(change: Tensor) -> float:
    """The share of the change's energy that a blur of one pixel removes."""
    energy = float(change.square().sum())
    return 1 - float(blurred(change, 1.0).square().sum()) / energy if energy else 0.0
