"""The networks that take a whole volume, and the ways in which people spell their names."""

import re
from collections.abc import Callable
from typing import Any

import torchvision
from torch import Tensor, nn
from torch.nn import functional

_RESNETS = tuple(f"resnet{layers}" for layers in (10, 18, 34, 50))
STOCK = "_stock"
"""MONAI's ResNet with its own stem: 7 voxels wide at a stride of 1, and seven times as slow."""
VOLUME_NAMES = {
    "torchvision": ("r3d_18",),
    "monai": (
        *(f"{name}_3d" for name in (*_RESNETS, "densenet121")),
        *(f"{name}_3d{STOCK}" for name in _RESNETS),
    ),
}
_USUAL_LAYERS = {"resnet": "18", "densenet": "121"}
# Tensors do not record a stride, so this stem has a width of its own to be known by.
_QUICK_STEM = {"conv1_t_size": 5, "conv1_t_stride": 2}


def usual_spelling(name: str) -> str:
    """From such as "3D-ResNet" to "resnet18_3d". Other names stay as they are."""
    plain = re.sub(r"[\W_]+", "", name.lower())
    if plain in ("r3d", "r3d18"):
        return "r3d_18"
    match = re.fullmatch(r"(resnet|densenet)(\d*)(stock)?", plain.replace("3d", "", 1))
    if "3d" not in plain or not match:
        return name
    return f"{match[1]}{match[2] or _USUAL_LAYERS[match[1]]}_3d{STOCK if match[3] else ''}"


def build_for_volumes(name: str, outputs: int) -> nn.Module:
    """For three channels, and volumes of any size."""
    module = _published(name, outputs)
    for place, layer in list(module.named_modules()):
        if isinstance(layer, nn.BatchNorm3d):
            module.set_submodule(place, _VoxelBatchNorm(layer.num_features))
        elif isinstance(layer, nn.AvgPool3d):
            module.set_submodule(place, _Halving())
    return module


def _published(name: str, outputs: int) -> nn.Module:
    if name == "r3d_18":
        module: nn.Module = torchvision.models.video.r3d_18(num_classes=outputs)
        return module
    from monai.networks.nets import densenet, resnet

    if name == "densenet121_3d":
        return densenet.DenseNet121(spatial_dims=3, in_channels=3, out_channels=outputs)
    stem: dict[str, Any] = {} if name.endswith(STOCK) else _QUICK_STEM
    build: Callable[..., nn.Module] = getattr(resnet, name.partition("_")[0])
    return build(num_classes=outputs, **stem)


class _VoxelBatchNorm(nn.BatchNorm3d):
    """A small volume ends as one voxel, and a batch of one such has no variance of its own."""

    def forward(self, maps: Tensor) -> Tensor:
        if self.training and maps.numel() == self.num_features:
            mean, variance = self.running_mean, self.running_var
            return functional.batch_norm(maps, mean, variance, self.weight, self.bias, eps=self.eps)
        normalised: Tensor = super().forward(maps)
        return normalised


class _Halving(nn.Module):
    """DenseNet's pooling, which would fail on a side of one voxel, and leaves that alone."""

    def forward(self, maps: Tensor) -> Tensor:
        return functional.avg_pool3d(maps, [min(2, int(side)) for side in maps.shape[2:]])
