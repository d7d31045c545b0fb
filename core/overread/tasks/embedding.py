"""A model's own features of each image, with the scores from the same pass."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import torch

from overread.domain.record import Floats
from overread.domain.sources import Source
from overread.imaging.acquisition import read_acquisition
from overread.imaging.appearance import appearance, averaged
from overread.imaging.faults import ImageFault
from overread.imaging.frame import Frame
from overread.imaging.read import Reader
from overread.inference.devices import lanes_for
from overread.inference.features import tap_features
from overread.inference.preprocess import to_channels
from overread.inference.scorer import open_scorer
from overread.inference.volumes import each_input
from overread.jobs.drift_orders import Described, EmbedImages
from overread.jobs.image_orders import Unreadable
from overread.jobs.job import Progress
from overread_models.card import ModelCard

_Decoded = tuple[Described, torch.Tensor]
"""An image's header and fixed features, and its slices at the model's input size."""


def embed_images(order: EmbedImages) -> Iterator[Described | Unreadable | Progress]:
    yield Progress("Loading the model")
    card = order.model.card
    scorer = open_scorer(order.model.weights, card, order.device)
    if (tap := tap_features(scorer, card.input.shape)) is None:
        return

    def embedded(waiting: list[_Decoded]) -> Iterator[Described]:
        batches = torch.cat([pixels for _, pixels in waiting]).split(scorer.batch_size)
        ends = np.cumsum([len(pixels) for _, pixels in waiting])[:-1]
        answers = zip(*pool.map(tap.features_and_scores, batches), strict=True)
        features, scores = (np.split(np.concatenate(each), ends) for each in answers)
        for (begun, _), own, values in zip(waiting, features, scores, strict=True):
            yield replace(begun, features=(_mean(own),), scores=values)

    with Reader() as reader, lanes_for(scorer.device) as lanes, ThreadPoolExecutor(lanes) as pool:
        waiting: list[_Decoded] = []
        for done, source in enumerate(order.sources):
            yield Progress("Describing images", done / len(order.sources))
            try:
                waiting.append(_decoded(reader, source, card))
            except ImageFault as fault:
                yield Unreadable(source.sha256, str(fault))
            if sum(len(pixels) for _, pixels in waiting) >= scorer.batch_size * lanes:
                yield from embedded(waiting)
                waiting = []
        if waiting:
            yield from embedded(waiting)


def _decoded(reader: Reader, source: Source, card: ModelCard) -> _Decoded:
    looks = []

    def look(_: int, frame: Frame) -> None:
        looks.append(appearance(frame.displayed(source.span)))

    given = each_input(reader, source, card, on_frame=look)
    pixels = torch.cat([to_channels(each.pixels, card.input) for each in given])
    header = read_acquisition(reader, source)
    return Described(source.sha256, header, (), fixed_too=averaged(looks)), pixels


def _mean(slices: Floats) -> Floats:
    return np.asarray(slices.mean(axis=0))
