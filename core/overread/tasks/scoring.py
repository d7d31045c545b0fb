from collections import defaultdict
from collections.abc import Iterator

import torch

from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN, Condition
from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.read import read_image
from overread.inference.devices import choose_device
from overread.inference.preprocess import to_input_size
from overread.inference.scorer import Scorer
from overread.jobs.job import Progress
from overread.jobs.tasks import (
    PreviewShift,
    ProveModel,
    ProvenModel,
    Scored,
    ScoreImages,
    Unreadable,
)
from overread.shifts.apply import apply_shift
from overread.shifts.tone import luminance
from overread.tasks.images import picture_of
from overread_models.architectures import load_network


def prove_model(order: ProveModel) -> Iterator[ProvenModel]:
    network = load_network(order.weights, order.card)
    rows, columns = order.card.input.size
    ramp = torch.linspace(0, 1, rows * columns).view(1, 1, rows, columns)
    try:
        Scorer(network.module, order.card, torch.device("cpu")).score(ramp, [""], CLEAN, 0)
    except (RuntimeError, AssertionError, ValueError) as error:
        raise InputError(
            f"The model does not run on a {rows} x {columns} image ({str(error)[:160]}). "
            "Check the size on its card."
        ) from error
    yield ProvenModel(network.library, sum(each.numel() for each in network.module.parameters()))


def score_images(order: ScoreImages) -> Iterator[list[Scored] | Unreadable | Progress]:
    """Each image is decoded once, and scored under all its conditions while it is in memory."""
    yield Progress("Loading the model")
    card = order.model.card
    device = choose_device(order.device)
    scorer = Scorer(load_network(order.model.weights, card).module, card, device)
    total, done = sum(len(conditions) for _, conditions in order.wanted), 0
    step = scorer.batch_size
    for start in range(0, len(order.wanted), step):
        # Grey and colour images cannot share a batch until after the shift.
        batches: dict[tuple[Condition, int], dict[str, torch.Tensor]] = defaultdict(dict)
        for source, conditions in order.wanted[start : start + step]:
            try:
                image = to_input_size(read_image(source.path, source.sha256)[0], card.input)
            except (NotAnImage, UnusableImage) as fault:
                done += len(conditions)
                yield Unreadable(source.sha256, str(fault))
                continue
            for condition in conditions:
                batches[condition, image.shape[1]][source.sha256] = image
        scored = []
        for (condition, _), batch in batches.items():
            hashes = tuple(batch)
            values = scorer.score(torch.cat(list(batch.values())), hashes, condition, order.seed)
            scored.append(Scored(condition, hashes, values, scorer.device_name))
            done += len(hashes)
            yield Progress("Scoring images", done / total)
        yield scored


def preview_shift(order: PreviewShift) -> Iterator[Picture]:
    source = order.source
    image = to_input_size(picture_of(source.path, source.sha256), order.spec)
    for condition in order.conditions:
        shifted = apply_shift(image, condition, order.seed, [source.sha256])
        if order.spec.channels == 1:
            shifted = luminance(shifted)
        yield Picture(shifted[0].permute(1, 2, 0).squeeze(2).contiguous().numpy())
