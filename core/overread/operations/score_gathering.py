"""Scores from the cache where it has them, and from a worker where it has not."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata

import numpy as np

from overread.domain.cases import Excluded
from overread.domain.errors import InputError, WorkerCrashed
from overread.domain.plan import Condition
from overread.domain.pooling import chosen_slices, pool_scores
from overread.domain.record import Floats, Integers
from overread.domain.scores import NO_SLICE, Scores
from overread.domain.settings import Device
from overread.domain.sources import Source
from overread.domain.tools import ModelVersion
from overread.domain.version import __version__
from overread.imaging.faults import NOT_HOUNSFIELD
from overread.jobs.image_orders import ScoreImages, Unreadable
from overread.operations.operation import Context
from overread.operations.selection import Selection
from overread.operations.source_checks import undecodable_cases, unfit_cases
from overread_models.card import ModelCard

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
_NO_BEARING_ON_SCORES = {"modality", "intended_use", "thresholds"}


@dataclass(frozen=True)
class Gathered:
    selection: Selection
    """Less the cases that could not be read."""
    scores: Scores
    """For each image or volume."""
    unreadable: tuple[Excluded, ...]
    devices: tuple[str, ...]
    computed: int
    from_cache: int


@dataclass(frozen=True, slots=True)
class _Pooled:
    values: Floats
    slices: Integers | None
    """Of a volume: for each label, the slice that spoke most for it."""
    device: str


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
    card, folder = model.card, selection.dataset.folder
    faults = unfit_cases(selection, card, context.job)
    sources = {
        case.image.sha256: case.source(folder) for case in selection.without(set(faults)).cases
    }
    chosen = device or workspace.settings().device
    recipes = {condition: _recipe(model, condition, seed, chosen) for condition in conditions}
    known = {
        condition: {
            image: _pooled(card, sources[image], *cached)
            for image, cached in workspace.score_cache.get(recipe).items()
            if image in sources
        }
        for condition, recipe in recipes.items()
    }
    from_cache = sum(map(len, known.values()))

    def score_the_rest() -> None:
        left = {case.image.sha256 for case in selection.without(set(faults)).cases}
        wanted = tuple(
            (source, missing)
            for image, source in sources.items()
            if image in left
            and (missing := tuple(at for at in conditions if image not in known[at]))
        )
        order = ScoreImages(model, wanted, seed, chosen)
        for answer in context.workers.stream(order, context.job) if wanted else ():
            if isinstance(answer, Unreadable):
                same = (case.file for case in selection.cases if case.image.sha256 == answer.image)
                faults.update(dict.fromkeys(same, answer.reason))
            elif answer:
                for at in answer:
                    pooled = _pooled(card, sources[at.image], at.values, at.device)
                    known[at.condition][at.image] = pooled
                workspace.score_cache.put(
                    [(recipes[at.condition], at.image, at.device, at.values) for at in answer]
                )

    try:
        score_the_rest()
    except WorkerCrashed:
        unscored = [at for at in selection.cases if at.image.sha256 not in known[conditions[-1]]]
        if not (culprits := undecodable_cases(context, folder, unscored)):
            raise
        faults |= culprits
        score_the_rest()

    scored = selection.without(set(faults))
    if not scored.positions:
        file, reason = next(iter(faults.items()))
        remedy = "Connect the folder again, or add the studies anew."
        raise InputError(
            f"No image of '{selection.dataset.name}' can be read. The first is {folder / file}: "
            f"{reason}. {'Check its intensity.' if reason == NOT_HOUNSFIELD else remedy}"
        )
    images = tuple(case.image.sha256 for case in scored.cases)
    table = [[known[each][image] for image in images] for each in conditions]
    return Gathered(
        selection=scored,
        scores=_scores(images, tuple(conditions), table),
        unreadable=tuple(Excluded(file=file, reason=reason) for file, reason in faults.items()),
        devices=tuple(sorted({each.device for row in table for each in row})),
        computed=sum(map(len, known.values())) - from_cache,
        from_cache=from_cache,
    )


def _pooled(card: ModelCard, source: Source, values: Floats, device: str) -> _Pooled:
    by_slice = values.reshape(-1, len(card.labels))
    if source.count == 1:
        return _Pooled(by_slice[0], None, device)
    pooled, rows = pool_scores(card, by_slice, card.pooling.volume)
    slices = np.array(chosen_slices(card.pooling, source.count, source.positions))
    return _Pooled(pooled, slices[rows], device)


def _scores(
    images: tuple[str, ...], conditions: tuple[Condition, ...], table: list[list[_Pooled]]
) -> Scores:
    values = np.array([[each.values for each in row] for row in table])
    if all(each.slices is None for each in table[0]):
        return Scores(images, conditions, values)
    deciding = np.zeros((*values.shape, 2), dtype=np.int32)
    deciding[..., 0] = np.arange(len(images))[:, None]
    for at, row in enumerate(table):
        for image, each in enumerate(row):
            deciding[at, image, :, 1] = NO_SLICE if each.slices is None else each.slices
    return Scores(images, conditions, values, images, deciding)


def _recipe(model: ModelVersion, condition: Condition, seed: int, device: Device) -> str:
    card = model.card
    parts = [
        model.sha256,
        card.model_dump(mode="json", exclude=_NO_BEARING_ON_SCORES),
        card.findings,
        condition.model_dump(),
        seed,
        device,
        scoring_versions(),
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
