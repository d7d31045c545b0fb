"""An image or a volume, decoded once into the slices that a model is given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from overread.domain.picture import Picture
from overread.domain.plan import Condition
from overread.domain.sources import Source
from overread.imaging.frame import Frame
from overread.imaging.read import Reader
from overread.inference.preprocess import to_input_size
from overread.inference.rescanning import remeasured, shows_offset, slab, slab_weights
from overread.shifts.apply import slice_name
from overread.shifts.surroundings import Rescan, Surroundings, split_steps
from overread_models.card import InputSpec

OnFrame = Callable[[int, Frame], None]


@dataclass(frozen=True, eq=False)
class Prepared:
    name: str
    """Seeds the random shifts. Names sort as their slices do."""
    pixels: Tensor
    """1 x channels x rows x columns, in 0-1. A whole volume has its depth before its rows."""
    surroundings: Surroundings


def as_picture(pixels: Tensor) -> Picture:
    """The first image of a batch."""
    return Picture(pixels[0].permute(1, 2, 0).squeeze(2).contiguous().numpy())


def prepared_slices(
    reader: Reader,
    source: Source,
    indices: Sequence[int],
    spec: InputSpec,
    conditions: Sequence[Condition],
    on_frame: OnFrame = lambda index, frame: None,
) -> Iterator[Prepared]:
    """One for each index, with all that the conditions need. `on_frame` sees the frame of each
    index, and never a mere neighbour. No more than the thickest slab is held at once."""
    rescans = {split_steps(condition)[0] for condition in conditions} - {Rescan()}
    thickest = max((rescan.slice_thickness for rescan in rescans), default=0.0)
    slabs = [sorted({at, *slab_weights(source.positions, at, thickest)}) for at in indices]
    arrivals = [
        [at for at in now if at not in before]
        for before, now in zip([[], *slabs], slabs, strict=False)
    ]
    decoded = reader.frames(source, (at for arriving in arrivals for at in arriving))
    frames: dict[int, Frame] = {}
    for index, needed in zip(indices, slabs, strict=True):
        frames = {at: frames[at] if at in frames else next(decoded) for at in needed}
        on_frame(index, frames[index])
        pixels = to_input_size(frames[index].for_model(spec, source.span), spec)
        made = {each: _rescanned(frames, index, each, source, spec, pixels) for each in rescans}
        yield Prepared(slice_name(source.sha256, index, source.count), pixels, Surroundings(made))


def _rescanned(
    frames: Mapping[int, Frame],
    index: int,
    rescan: Rescan,
    source: Source,
    spec: InputSpec,
    unchanged: Tensor,
) -> Tensor:
    frame = frames[index]
    weights = slab_weights(source.positions, index, rescan.slice_thickness)
    offset = rescan.hu_offset if shows_offset(frame, spec) else 0.0
    if frame.measured.ndim == 3 or (len(weights) == 1 and not offset):
        return unchanged
    frame = remeasured(frame, slab(frames, weights) + offset, spec)
    return to_input_size(frame.for_model(spec, source.span), spec)
