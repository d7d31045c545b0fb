"""torchxrayvision's classifiers, which are torchvision's networks with one input channel."""

import dataclasses
import math
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from overread_models.checkpoints import StateDict, WeightSet, renamed, under
from overread_models.fingerprints import recognise
from overread_models.inert_pickle import StandIn
from overread_models.network import Hints, Network
from overread_models.pickled_modules import tensors_of, unwrapped
from overread_models.state_dicts import network_from_tensors

_CLASSES = ("torchxrayvision.models.DenseNet", "torchxrayvision.models.ResNet")
_POINTS = "op_threshs"


def xrv_network(weights: WeightSet, file_name: str, hints: Hints) -> Network | None:
    """None if the weights are not torchxrayvision's."""
    release = _published()["releases"].get(file_name, {})
    attributes: dict[str, Any] = {}
    beside = dict(weights.beside)
    if isinstance(weights.content, StandIn):
        pickled = unwrapped(weights.content)
        if pickled.origin not in _CLASSES:
            return None
        attributes, state = pickled.attributes, renamed(tensors_of(pickled))
    else:
        state = dict(weights.content)
        if not (release or _POINTS in state or _POINTS in beside):
            return None
    saved = state.pop(_POINTS, beside.pop(_POINTS, None))
    points = release.get("operating_points") if saved is None else saved.flatten().tolist()
    state = under(state, "model.") or state
    # Whatever the card calls it, the class settles what it computes.
    hints = dataclasses.replace(hints, architecture=str(next(iter(recognise(state)), "")))
    network = network_from_tensors(state, beside, hints, "torchxrayvision weights")
    network.may_have_lost_squashing = True
    side = attributes.get("input_resolution") or (224 if "densenet" in network.name else 512)
    network.stated |= {
        "modality": "radiograph",
        "input.size": (side, side),
        "input.resize": "center_crop",
        "input.range": (-1024.0, 1024.0),
        "input.mean": (0.0,),
        "input.std": (1.0,),
    }
    usual = _published()["pathologies"]
    labels = attributes.get("targets") or attributes.get("pathologies")
    labels = labels or (usual if points and len(points) == len(usual) else None)
    if isinstance(labels, list) and len(labels) == _outputs(state):
        _state_labels(network, labels, points or [])
    else:
        network.notes.append(
            "The file does not say what its outputs are, or which were trained. Published "
            "torchxrayvision weights are known by their original file name."
        )
    return network


def _state_labels(network: Network, labels: Sequence[str], points: Sequence[float]) -> None:
    at = dict(enumerate(points))
    trained = [i for i, label in enumerate(labels) if label and not math.isnan(at.get(i, 0))]
    network.stated["task"] = "multilabel"
    network.stated["labels"] = tuple(labels[i] for i in trained)
    network.untrained = tuple(i for i in range(len(labels)) if i not in trained)
    if network.untrained:
        network.stated["loading.columns"] = tuple(trained)
        network.notes.append(
            f"{len(network.untrained)} of its {len(labels)} outputs were never trained, "
            "and are hidden."
        )
    if points:
        network.stated["thresholds"] = {labels[i]: at[i] for i in trained if 0 < at.get(i, 0) < 1}
        network.notes.append(
            "Scores are raw sigmoid outputs, and the operating points are their thresholds. "
            "torchxrayvision itself bends scores so that each operating point falls at 0.5."
        )


def _outputs(state: StateDict) -> int:
    return next((len(state[key]) for key in ("classifier.weight", "fc.weight") if key in state), 0)


@cache
def _published() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
