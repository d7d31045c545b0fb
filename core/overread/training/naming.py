"""The architecture that a person means, however they spell it."""

import difflib
from functools import cache

from overread.domain.errors import InputError
from overread_models.architectures import Architecture, every_architecture, named
from overread_models.card import name_key
from overread_models.errors import ModelError

_FAMILIES = {
    "resnet": "resnet18",
    "densenet": "densenet121",
    "vgg": "vgg16",
    "inception": "inception_v3",
    "efficientnet": "efficientnet_b0",
    "efficientnetv2": "efficientnet_v2_s",
    "mobilenet": "mobilenet_v3_large",
    "convnext": "convnext_tiny",
}


def meant_by(text: str) -> Architecture:
    key = name_key(text)
    # The spelling alone must not choose between the libraries: torchvision's comes first.
    if "/" not in text and (architecture := _by_key().get(name_key(_FAMILIES.get(key, key)))):
        return architecture
    try:
        return next(named(text))
    except ModelError as error:
        close = difflib.get_close_matches(key, _by_key(), 1)
        hint = f"Did you mean {_by_key()[close[0]]}? " if close else ""
        raise InputError(
            f"There is no architecture named '{text}'. {hint}Give a torchvision or timm name, such "
            "as resnet18, densenet121, vgg16, inception_v3 or efficientnet_v2_s."
        ) from error


def architecture_for(text: str, *, volumes: bool) -> Architecture:
    key = name_key(text)
    if volumes and (for_volumes := _by_key().get(f"{_FAMILIES.get(key, key)}3d")):
        return for_volumes
    architecture = meant_by(text)
    if architecture.is_3d and not volumes:
        raise InputError(
            f"{architecture.name} takes whole volumes, and these are single images. Choose a 2-D "
            "architecture, such as resnet18."
        )
    if architecture.is_3d or not volumes:
        return architecture
    raise InputError(
        f"These are volumes, and {architecture.name} has no 3-D form. Choose resnet10, resnet18, "
        "resnet34, resnet50 or densenet121."
    )


@cache
def _by_key() -> dict[str, Architecture]:
    known: dict[str, Architecture] = {}
    for architecture in every_architecture():
        known.setdefault(name_key(architecture.name), architecture)
    return known
