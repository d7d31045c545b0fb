"""Making one card of what a person wrote and what the model's file states."""

import json
from collections.abc import Collection
from typing import Any

import numpy as np
from pydantic import ValidationError

from overread_models.card import ModelCard, name_key
from overread_models.card_file import describe_faults
from overread_models.card_keys import nested
from overread_models.errors import ModelError
from overread_models.network import Network

_TABLES = ("input", "loading")
_REQUIRED = ("task", "labels", "input.size", "input.range")
# One of these is no use without the others, so a card that gives any has given them all.
_TOGETHER = (("input.range", "input.mean", "input.std"), ("input.intensity", "input.window"))
_DESCRIPTIVE = ("architecture", "modality", "intended_use", "loading.weights")
_BY_LABEL = ("labels", "thresholds", "loading.columns")


def stated_by(network: Network) -> dict[str, Any]:
    """By dotted key."""
    known = {
        "architecture": None if "architecture" in network.questions else network.name,
        "input.channels": network.channels,
        "input.depth": network.depth,
    }
    stated = {key: value for key, value in known.items() if value} | network.stated
    if network.size:
        transposed = stated.get("loading.transposed")
        stated["input.size"] = network.size[::-1] if transposed else network.size
    return stated


def missing_from(network: Network) -> tuple[str, ...]:
    stated = stated_by(network)
    required = (*_REQUIRED, "input.depth") if network.is_3d else _REQUIRED
    return (*(key for key in required if key not in stated), *network.questions)


def complete(card: ModelCard | None, network: Network) -> tuple[ModelCard, list[str]]:
    """The card decides wherever it speaks. The notes say what was added, and what disagrees."""
    stated = stated_by(network)
    if card is None:
        return validated(stated), []
    given, whole = _dotted(card, exclude_unset=True), _dotted(card, exclude_unset=False)
    if not card.architecture:
        given.pop("architecture", None)
    if network.channels_are_guessed and "input.channels" in given:
        stated.pop("input.channels", None)
    elif network.channels and given.get("input.channels", network.channels) != network.channels:
        raise ModelError(
            f"The model takes {network.channels} channel(s), but its card says "
            f"{card.input.channels}. Correct channels under [input]."
        )
    notes = _match_labels(given, stated, network)
    spoken = {*given, *(key for keys in _TOGETHER if given.keys() & keys for key in keys)}
    added, differing = {}, []
    for key, value in stated.items():
        if key in _BY_LABEL or _same(whole[key], value):
            continue
        if key not in spoken:
            added[key] = value
        elif key not in _DESCRIPTIVE:
            differing.append(f"{key} = {json.dumps(value)}")
    if taken := [
        f"{key} = {json.dumps(at)}" for key, at in added.items() if key not in _DESCRIPTIVE
    ]:
        notes.append(f"Taken from the file, as the card does not say: {'; '.join(taken)}.")
    if differing:
        notes.append(
            f"The card is followed, but the file says {'; '.join(differing)}. If the file is "
            "right, the scores are wrong."
        )
    return validated(given | added), notes


def without_labels(card: ModelCard, positions: Collection[int]) -> ModelCard:
    kept = [at for at in range(len(card.labels)) if at not in positions]
    labels = tuple(card.labels[at] for at in kept)
    columns = card.loading.columns or range(len(card.labels))
    return validated(
        _dotted(card, exclude_unset=True)
        | {
            "labels": labels,
            "loading.columns": tuple(columns[at] for at in kept),
            "thresholds": {name: at for name, at in card.thresholds.items() if name in labels},
            "calibration": {name: at for name, at in card.calibration.items() if name in labels},
        }
    )


def validated(dotted: dict[str, Any]) -> ModelCard:
    try:
        return ModelCard.model_validate(nested(dotted))
    except ValidationError as error:
        raise ModelError(
            "With what the model's file states, its card cannot be used: "
            f"{describe_faults(error)}. Give a card that settles this."
        ) from error


def _match_labels(given: dict[str, Any], stated: dict[str, Any], network: Network) -> list[str]:
    """Changes `given`, so that each label meets its own output, and none an untrained one."""
    own = [name_key(label) for label in stated.get("labels", ())]
    labels = list(given["labels"])
    notes: list[str] = []
    if not own or given.get("loading.columns"):
        return notes
    positions = dict(zip(own, stated.get("loading.columns", range(len(own))), strict=False))
    outputs = len(own) + len(network.untrained)
    keys = [name_key(label) for label in labels]
    if len(labels) == outputs:
        if any(positions.get(key, at) != at for at, key in enumerate(keys)):
            raise ModelError(
                f"The file's outputs are {', '.join(stated['labels'])}, in that order, and the "
                "card lists them in another. Correct the card's labels."
            )
        if network.untrained:
            hidden = [labels[at] for at in network.untrained]
            given["labels"] = labels = [label for label in labels if label not in hidden]
            given["loading.columns"] = stated["loading.columns"]
            kept = given.get("thresholds", {}).items()
            given["thresholds"] = {label: at for label, at in kept if label not in hidden}
            notes.append(f"Left out, as they were never trained: {', '.join(hidden)}.")
    elif stated.get("task") == "multilabel" and positions.keys() >= set(keys):
        given["loading.columns"] = tuple(positions[key] for key in keys)
    points = {name_key(label): at for label, at in stated.get("thresholds", {}).items()}
    if given["task"] == "multilabel" or len(labels) == 1:
        known = {label: points[name_key(label)] for label in labels if name_key(label) in points}
        given["thresholds"] = known | given.get("thresholds", {})
    return notes


def _dotted(card: ModelCard, *, exclude_unset: bool) -> dict[str, Any]:
    fields = card.model_dump(exclude_unset=exclude_unset)
    tables = {table: fields.pop(table, {}) for table in _TABLES}
    return fields | {f"{at}.{key}": value for at in tables for key, value in tables[at].items()}


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple) and one and other:
        return (len(one) == len(other) or 1 in (len(one), len(other))) and np.allclose(one, other)
    return bool(one == other)
