"""All that a stopped training needs in order to go on."""

import math
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from overread.domain.training import CurvePoint
from overread.store.files import replacing
from overread.training.pupil import Weights

_FILE = "checkpoint.pt"


@dataclass
class Standing:
    step: int = 0
    seconds: float = 0.0
    points: list[CurvePoint] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    """Since the last point."""
    average: Weights = field(default_factory=dict)
    """Of the latest steps' weights. It is this that is checked and kept."""
    last_error: float = math.inf
    best_step: int = 0
    best_error: float = math.inf
    best: Weights = field(default_factory=dict)
    checks_without_gain: int = 0


def save_checkpoint(folder: Path, standing: Standing, parts: dict[str, Any]) -> None:
    """`parts` are the network, the optimiser and whatever else has a state dict."""
    state = vars(standing) | {"points": [point.model_dump() for point in standing.points]}
    states = {name: part.state_dict() for name, part in parts.items()}
    with replacing(folder / _FILE, private=True) as stream:
        torch.save({"standing": state, **states}, stream)


def load_checkpoint(folder: Path, parts: dict[str, Any]) -> Standing:
    """Without one that can be read, the training begins afresh, as `resumed_from` then shows."""
    try:
        saved = torch.load(folder / _FILE, map_location="cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
        return Standing()
    for name, part in parts.items():
        if saved[name]:
            part.load_state_dict(saved[name])
    points = [CurvePoint(**point) for point in saved["standing"]["points"]]
    return Standing(**saved["standing"] | {"points": points})
