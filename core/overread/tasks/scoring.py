from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from overread.domain.picture import Picture
from overread.domain.plan import Condition
from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.read import read_image
from overread.inference.devices import lanes_for
from overread.inference.preprocess import to_input_size
from overread.inference.scorer import open_scorer
from overread.jobs.job import Progress
from overread.jobs.tasks import (
    PreviewShift,
    Scored,
    ScoreImages,
    Source,
    Unreadable,
)
from overread.shifts.apply import apply_shift
from overread.shifts.tone import luminance
from overread.tasks.images import picture_of
from overread_models.card import InputSpec

_Images = list[tuple[str, torch.Tensor]]


def score_images(order: ScoreImages) -> Iterator[list[Scored] | Unreadable | Progress]:
    """Each image is decoded once, and scored under all its conditions while it is in memory."""
    yield Progress("Loading the model")
    card = order.model.card
    scorer = open_scorer(order.model.weights, card, order.device)
    total, done = sum(len(conditions) for _, conditions in order.wanted), 0

    def score(condition: Condition, images: _Images) -> Scored:
        hashes, pixels = zip(*images, strict=True)
        values = scorer.score(torch.cat(pixels), hashes, condition, order.seed)
        return Scored(condition, hashes, values, scorer.device_name)

    with lanes_for(scorer.device) as lanes, ThreadPoolExecutor(lanes) as pool:
        size = scorer.batch_size
        for start in range(0, len(order.wanted), size * lanes):
            groups, unreadable = _decode(order.wanted[start : start + size * lanes], card.input)
            yield from unreadable
            batches = [
                (condition, images[first : first + size])
                for (condition, _), images in groups.items()
                for first in range(0, len(images), size)
            ]
            scored = []
            for result in pool.map(lambda batch: score(*batch), batches):
                scored.append(result)
                done += len(result.images)
                yield Progress("Scoring images", done / total)
            yield scored


def _decode(
    wanted: Sequence[tuple[Source, tuple[Condition, ...]]], spec: InputSpec
) -> tuple[dict[tuple[Condition, int], _Images], list[Unreadable]]:
    """By condition and channels: grey and colour images cannot share a batch before the shift."""
    groups: dict[tuple[Condition, int], _Images] = defaultdict(list)
    unreadable = []
    for source, conditions in wanted:
        try:
            image = to_input_size(read_image(source.path, source.sha256)[0], spec)
        except (NotAnImage, UnusableImage) as fault:
            unreadable.append(Unreadable(source.sha256, str(fault)))
            continue
        for condition in conditions:
            groups[condition, image.shape[1]].append((source.sha256, image))
    return groups, unreadable


def preview_shift(order: PreviewShift) -> Iterator[Picture]:
    source = order.source
    image = to_input_size(picture_of(source.path, source.sha256), order.spec)
    for condition in order.conditions:
        shifted = apply_shift(image, condition, order.seed, [source.sha256])
        if order.spec.channels == 1:
            shifted = luminance(shifted)
        yield Picture(shifted[0].permute(1, 2, 0).squeeze(2).contiguous().numpy())
