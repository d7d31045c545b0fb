"""The keys of the score cache: a hash of all that decides a value apart from the image."""

import hashlib
import json
import os
import platform
from functools import cache
from importlib import metadata

from overread.domain.plan import Condition
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.domain.version import __version__

_SCORING_LIBRARIES = (
    "torch",
    "torchvision",
    "timm",
    "monai",
    "onnxruntime",
    "pydicom",
    "pillow",
    "numpy",
)
_NO_BEARING_ON_SCORES = {"modality", "intended_use", "thresholds", "repaired"}


@cache
def scoring_versions() -> dict[str, str]:
    return {"overread": __version__} | {name: metadata.version(name) for name in _SCORING_LIBRARIES}


def score_recipe(model: ModelVersion, condition: Condition, seed: int, device: Device) -> str:
    card = model.card
    settings = card.model_dump(mode="json", exclude=_NO_BEARING_ON_SCORES)
    return recipe(model.sha256, settings, card.findings, condition.model_dump(), seed, device)


def speed_recipe(model: ModelVersion, device: Device) -> str:
    computer = (platform.node(), os.cpu_count(), os.environ.get("OMP_NUM_THREADS"))
    return recipe("speed", model.sha256, model.card.input.shape, device, computer)


def recipe(*parts: object) -> str:
    text = json.dumps([*parts, scoring_versions()], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
