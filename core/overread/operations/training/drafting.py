"""A new model's card, as far as the data set and the request settle it."""

from collections import Counter
from statistics import median_low
from typing import Any

from overread.audit.notes import DICOM_MODALITIES
from overread.domain.cases import Case
from overread.domain.errors import InputError
from overread.domain.preparations import CT_WINDOWS
from overread.domain.wording import count, join
from overread.operations.training.requests import Train
from overread.operations.training.target import Target
from overread_models.card import DEFAULT_THRESHOLD, Modality, ModelCard, name_key
from overread_models.card_file import build_card

_USUAL_WINDOWS = ("lung", "soft tissue", "brain")
_LEAST_SIDE, _LARGEST_SIDE = 8, 4096
_USUAL_DEPTH = 64


def draft_card(
    request: Train, target: Target, cases: list[Case], known: ModelCard | None, notes: list[str]
) -> ModelCard:
    """Unless the request gives a size, it has the images' own; the worker settles the rest.
    `known` is the card of the starting weights."""
    volumes = [case for case in cases if case.image.slices > 1]
    is_3d = 2 * len(volumes) > len(cases)
    own_side = median_low(max(case.image.rows, case.image.columns) for case in cases)
    spec = {"size": request.size or min(max(own_side, _LEAST_SIDE), _LARGEST_SIDE)}
    fields: dict[str, Any] = {
        "architecture": request.architecture,
        "modality": request.modality or _modality(cases, known, notes),
        "intended_use": request.intended_use,
        "task": target.task,
        "labels": list(target.labels),
        "input": spec | _intensity(request, cases, known, notes),
    }
    if is_3d:
        own_depth = median_low(case.image.slices for case in volumes)
        fields["input"]["depth"] = request.depth or min(own_depth, _USUAL_DEPTH)
    elif request.depth:
        raise InputError(f"'{request.data}' holds single images, not volumes. Leave --depth out.")
    elif volumes:
        fields["pooling"] = {"slices": "middle"}
        notes.append(f"Only the middle slice is used of {count(len(volumes), 'volume')}.")
    if target.finding:
        fields["thresholds"] = {target.finding: DEFAULT_THRESHOLD}
    card = build_card(fields, "The new model's card")
    flagged = () if card.task == "multiclass" else card.findings
    return card.model_copy(update={"thresholds": dict.fromkeys(flagged, DEFAULT_THRESHOLD)})


def _modality(cases: list[Case], known: ModelCard | None, notes: list[str]) -> Modality:
    code, _ = Counter(case.image.modality for case in cases).most_common(1)[0]
    for modality, codes in DICOM_MODALITIES.items():
        if code in codes:
            return modality
    if known and known.modality != "other":
        notes.append(f"The modality is taken from the starting weights' card: {known.modality}.")
        return known.modality
    notes.append(
        "The files do not state a modality, so the card says 'other'. With --modality, the "
        "augmentation and later audits suit the images."
    )
    return "other"


def _intensity(
    request: Train, cases: list[Case], known: ModelCard | None, notes: list[str]
) -> dict[str, Any]:
    """Fixed windows, so that the model does not depend on the one that was saved with a scan."""
    is_hounsfield = 2 * sum(case.image.hounsfield for case in cases) > len(cases)
    if request.window and not is_hounsfield:
        raise InputError(
            f"The images of '{request.data}' are not in Hounsfield units. Leave --window out."
        )
    if known and not request.window and (is_hounsfield or not known.input.window):
        return known.input.model_dump(mode="json", include={"intensity", "window"})
    if not is_hounsfield:
        return {}
    windows = {name_key(name): list(window) for name, window in CT_WINDOWS.items()}
    keys = [name_key(name) for name in request.window or _USUAL_WINDOWS]
    if len(keys) not in (1, 3) or not windows.keys() >= set(keys):
        raise InputError(f"Give --window once or three times, from {join(list(CT_WINDOWS))}.")
    if not request.window:
        notes.append(
            f"The model sees the {join(list(_USUAL_WINDOWS))} windows, one in each channel. "
            "--window chooses others."
        )
    return {"intensity": "hu", "window": [windows[key] for key in keys]}
