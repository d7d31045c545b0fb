"""Building an architecture by its name, with no weights."""

import contextlib
import difflib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
import torchvision

from overread_models.errors import ModelError
from overread_models.volume_networks import STOCK, VOLUME_NAMES, build_for_volumes, usual_spelling

UNSET_OUTPUTS = 1009
"""Networks are built with this many outputs. No layer has that width otherwise, so it marks
the layers that the weights will size."""

_LIBRARIES = ("torchvision", "timm", "monai")
_MONAI_NAMES = (
    *(f"DenseNet{depth}" for depth in (121, 169, 201, 264)),
    *(f"SEResNet{depth}" for depth in (50, 101, 152)),
    *("SEResNext50", "SEResNext101", "SENet154"),
    *(f"efficientnet-b{scale}" for scale in range(8)),
)


@dataclass(frozen=True)
class Customs:
    """The input of an architecture's published weights."""

    size: tuple[int, int]
    mean: tuple[float, ...]
    std: tuple[float, ...]


@dataclass(frozen=True)
class Architecture:
    library: str
    name: str

    def __str__(self) -> str:
        return self.name if self.library == "torchvision" else f"{self.library}/{self.name}"

    @property
    def is_3d(self) -> bool:
        return self.name in VOLUME_NAMES.get(self.library, ())

    @property
    def may_rescale_input(self) -> bool:
        return self.library == "torchvision" and self.name in ("inception_v3", "googlenet")

    def build(self, size: tuple[int, int] | None = None) -> torch.nn.Module:
        """For three channels. Only transformers are built for one size."""
        if self.is_3d:
            return build_for_volumes(self.name, UNSET_OUTPUTS)
        builders = {"torchvision": _from_torchvision, "timm": _from_timm, "monai": _from_monai}
        with warnings.catch_warnings(action="ignore"):
            return builders[self.library](self, size)

    def customs(self) -> Customs | None:
        if self.is_3d:
            return None
        if self.library == "torchvision":
            preset = torchvision.models.get_model_weights(self.name).DEFAULT.transforms()
            side = preset.crop_size[0]
            return Customs((side, side), tuple(preset.mean), tuple(preset.std))
        if self.library == "timm":
            import timm

            if settings := timm.models.get_pretrained_cfg(self.name):
                _, rows, columns = settings.input_size
                return Customs((rows, columns), tuple(settings.mean), tuple(settings.std))
        return None


def named(text: str) -> Iterator[Architecture]:
    """What a card's architecture may mean, in the order in which to try."""
    wanted, _, name = text.strip().rpartition("/")
    name, found = usual_spelling(name), False
    for library in _LIBRARIES:
        if wanted.lower() in ("", library) and (exact := _names(library).get(name.lower())):
            found = True
            yield Architecture(library, exact)
            if exact + STOCK in _names(library):
                yield Architecture(library, exact + STOCK)
    if not found:
        known = [each for library in _LIBRARIES for each in _names(library).values()]
        close = difflib.get_close_matches(name.lower(), known, 1)
        hint = f"Did you mean {close[0]}?" if close else "Leave it out, and it will be recognised."
        raise ModelError(f"'{text}' is not a torchvision, timm or MONAI architecture. {hint}")


def every_architecture() -> list[Architecture]:
    return [
        Architecture(library, name)
        for library in _LIBRARIES
        for name in _names(library).values()
        if "." not in name
    ]


@cache
def _names(library: str) -> dict[str, str]:
    if library == "torchvision":
        names = torchvision.models.list_models(torchvision.models)
    elif library == "timm":
        import timm

        names = [*timm.list_models(), *timm.list_pretrained()]
    else:
        names = _MONAI_NAMES
    return {name.lower(): name for name in (*names, *VOLUME_NAMES.get(library, ()))}


def _from_torchvision(architecture: Architecture, size: tuple[int, int] | None) -> torch.nn.Module:
    options: dict[str, Any] = {"num_classes": UNSET_OUTPUTS}
    if architecture.may_rescale_input:
        options |= {"aux_logits": False, "init_weights": False}
    if size and architecture.name.startswith("vit_"):
        options["image_size"] = size[0]
    module: torch.nn.Module = torchvision.models.get_model(architecture.name, **options)
    return module


def _from_timm(architecture: Architecture, size: tuple[int, int] | None) -> torch.nn.Module:
    import timm

    if size:
        with contextlib.suppress(TypeError):
            return timm.create_model(architecture.name, num_classes=UNSET_OUTPUTS, img_size=size)
    return timm.create_model(architecture.name, num_classes=UNSET_OUTPUTS)


def _from_monai(architecture: Architecture, _: tuple[int, int] | None) -> torch.nn.Module:
    from monai.networks import nets

    name = architecture.name
    width = "out_channels" if name.startswith("DenseNet") else "num_classes"
    options: dict[str, Any] = {"spatial_dims": 2, "in_channels": 3, "pretrained": False}
    options[width] = UNSET_OUTPUTS
    if name.startswith("efficientnet"):
        name, options = "EfficientNetBN", {"model_name": name, **options}
    module: torch.nn.Module = getattr(nets, name)(**options)
    return module
