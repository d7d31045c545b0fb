"""Scores from the cache where it has them, and from a worker where it has not."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.plan import Condition
from overread.domain.scores import Scores
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.domain.version import __version__
from overread.jobs.tasks import ScoreImages, Source, Unreadable
from overread.operations.operation import Context
from overread.operations.selection import Selection
from overread.store.files import sha256_of

_SCORING_LIBRARIES = ("torch", "torchvision", "timm", "pydicom", "pillow", "numpy")


@dataclass(frozen=True)
class Gathered:
    selection: Selection
    """Less the cases that could not be read."""
    scores: Scores
    unreadable: tuple[Excluded, ...]
    devices: tuple[str, ...]
    computed: int
    from_cache: int


@cache
def scoring_versions() -> dict[str, str]:
    return {"overread": __version__} | {name: metadata.version(name) for name in _SCORING_LIBRARIES}


def gather_scores(
    context: Context,
    model: ModelVersion,
    selection: Selection,
    conditions: Sequence[Condition],
    seed: int,
    device: Device | None,
) -> Gathered:
    workspace = context.workspace
    if not workspace.blobs.is_whole(model.sha256):
        raise InputError(
            f"The workspace's copy of '{model.name}' is missing or damaged. Add the model again."
        )
    faults = _changed_files(context, selection)
    folder = selection.dataset.folder
    sources = {
        case.image.sha256: Source(folder / case.file, case.image.sha256)
        for case in selection.cases
        if case.file not in faults
    }
    device = device or workspace.settings().device
    recipes = {condition: _recipe(model, condition, seed, device) for condition in conditions}
    known = {condition: workspace.score_cache.get(recipe) for condition, recipe in recipes.items()}
    wanted = tuple(
        (source, missing)
        for image, source in sources.items()
        if (missing := tuple(each for each in conditions if image not in known[each]))
    )
    from_cache = len(sources) * len(conditions) - sum(len(missing) for _, missing in wanted)
    order = ScoreImages(model, wanted, seed, device)
    for answer in context.workers.stream(order, context.job) if wanted else ():
        if isinstance(answer, Unreadable):
            same = (case.file for case in selection.cases if case.image.sha256 == answer.image)
            faults |= dict.fromkeys(same, answer.reason)
            continue
        entries = []
        for batch in answer:
            for image, values in zip(batch.images, batch.values, strict=True):
                known[batch.condition][image] = (values, batch.device)
                entries.append((recipes[batch.condition], image, batch.device, values))
        workspace.score_cache.put(entries)

    scored = selection.without(set(faults))
    if not scored.positions:
        file, reason = next(iter(faults.items()))
        raise InputError(
            f"No image of '{selection.dataset.name}' can be read. The first is {folder / file}: "
            f"{reason}. Connect the folder again, or add the studies anew."
        )
    images = tuple(case.image.sha256 for case in scored.cases)
    values = np.array([[known[each][image][0] for image in images] for each in conditions])
    return Gathered(
        selection=scored,
        scores=Scores(images, tuple(conditions), values),
        unreadable=tuple(Excluded(file=file, reason=reason) for file, reason in faults.items()),
        devices=tuple(sorted({known[each][image][1] for each in conditions for image in images})),
        computed=max(0, len(set(images)) * len(conditions) - from_cache),
        from_cache=from_cache,
    )


def _changed_files(context: Context, selection: Selection) -> dict[str, str]:
    """A cached score must not stand for a file that has since changed or gone."""
    faults = {}
    for done, case in enumerate(selection.cases):
        context.job.report("Checking the files", done / len(selection.positions))
        if fault := _fault(selection.dataset.folder / case.file, case.image.sha256):
            faults[case.file] = fault
    return faults


def _fault(path: Path, sha256: str) -> str | None:
    try:
        return None if sha256_of(path) == sha256 else "it has changed since it was added"
    except OSError as error:
        return f"it cannot be read: {error.strerror}"


def _recipe(model: ModelVersion, condition: Condition, seed: int, device: Device) -> str:
    card = model.card
    parts = [
        model.sha256,
        card.model_dump(mode="json", include={"architecture", "task", "labels", "output", "input"}),
        card.findings,
        condition.model_dump(),
        seed,
        device,
        scoring_versions(),
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
