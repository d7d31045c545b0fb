"""What a model is given for one case: its chosen slices, or the whole volume in one piece."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from overread.domain.plan import Condition
from overread.domain.pooling import chosen_slices
from overread.domain.record import Floats
from overread.domain.sources import Source
from overread.imaging.faults import NOT_A_VOLUME, UnusableImage
from overread.imaging.read import Reader
from overread.inference.slices import OnFrame, Prepared, prepared_slices
from overread.shifts.surroundings import Rescan, Surroundings
from overread_models.card import InputSpec, ModelCard

_LEAST_WEIGHT = 1e-6


def each_input(
    reader: Reader,
    source: Source,
    card: ModelCard,
    conditions: Sequence[Condition] = (),
    on_frame: OnFrame = lambda index, frame: None,
) -> Iterator[Prepared]:
    if card.input.depth:
        yield prepared_volume(reader, source, card.input, conditions, on_frame)
    else:
        indices = chosen_slices(card.pooling, source.count, source.positions)
        yield from prepared_slices(reader, source, indices, card.input, conditions, on_frame)


def prepared_volume(
    reader: Reader,
    source: Source,
    spec: InputSpec,
    conditions: Sequence[Condition] = (),
    on_frame: OnFrame = lambda index, frame: None,
) -> Prepared:
    """Each slice is added in as it is decoded, so a long series takes no more memory."""
    assert spec.depth
    if source.count == 1:
        raise UnusableImage(NOT_A_VOLUME)
    indices = range(source.count)
    if spec.intensity == "min_max" and source.span is None:
        ends = [end for frame in reader.frames(source, indices) for end in frame.span]
        source = source.model_copy(update={"span": (min(ends), max(ends))})
    weights = depth_weights(source.positions or indices, spec.depth)
    sums: dict[Rescan, Tensor] = {}
    slices = prepared_slices(reader, source, indices, spec, conditions, on_frame)
    for shares, each in zip(weights.T, slices, strict=True):
        for rescan, pixels in {Rescan(): each.pixels, **(each.surroundings.rescans or {})}.items():
            if rescan not in sums:
                sums[rescan] = torch.zeros(1, 1, spec.depth, *spec.size)
            # A colour volume's empty slices are read as grey.
            if pixels.shape[1] > sums[rescan].shape[1]:
                sums[rescan] = sums[rescan].repeat(1, pixels.shape[1], 1, 1, 1)
            for at in np.flatnonzero(shares).tolist():
                sums[rescan][:, :, at].add_(pixels, alpha=shares[at])
    made = {rescan: volume.clamp_(0, 1) for rescan, volume in sums.items()}
    return Prepared(source.sha256, made.pop(Rescan()), Surroundings(made))


def telling_slice(volume: Tensor) -> int:
    """The one that varies most, as the middle of a volume may be empty."""
    return int(volume[0].var(dim=(0, 2, 3)).argmax())


def depth_weights(positions: Sequence[float], depth: int) -> Floats:
    """New slices x old ones. The new are evenly spaced over the volume's length. As within a
    slice, values are interpolated linearly, and smoothed first where they are thinned out."""
    places = np.abs(np.asarray(positions, float) - positions[0])
    if not (np.diff(places) > 0).all():
        places = np.arange(len(places), dtype=float)
    extended = np.pad(places, 1, mode="reflect", reflect_type="odd")
    borders = (extended[:-1] + extended[1:]) / 2
    step = (borders[-1] - borders[0]) / depth
    weights = np.zeros((depth, len(places)))
    for row, centre in zip(weights, borders[0] + (np.arange(depth) + 0.5) * step, strict=True):
        after = int(np.searchsorted(places, centre).clip(1, len(places) - 1))
        gap = places[after] - places[after - 1]
        if step > gap:
            row[:] = (1 - np.abs(places - centre) / step).clip(0) * np.diff(borders)
        else:
            share = np.clip((centre - places[after - 1]) / gap, 0, 1)
            row[after - 1 : after + 1] = 1 - share, share
    weights[weights < _LEAST_WEIGHT * weights.max(axis=1, keepdims=True)] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
