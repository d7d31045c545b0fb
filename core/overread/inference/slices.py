"""An image or a volume, decoded once into the slices that a model is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from torch import Tensor

from overread.domain.plan import Condition
from overread.domain.sources import Source
from overread.imaging.frame import Frame
from overread.imaging.read import Reader
from overread.inference.preprocess import to_input_size
from overread.shifts.surroundings import Surroundings
from overread_models.card import InputSpec


@dataclass(frozen=True, eq=False)
class Prepared:
    name: str
    """Seeds the random shifts. Names sort as their slices do."""
    pixels: Tensor
    """1 x channels x rows x columns, in 0-1."""
    surroundings: Surroundings


def prepared_slices(
    reader: Reader,
    source: Source,
    indices: Sequence[int],
    spec: InputSpec,
    conditions: Sequence[Condition],
    on_frame: Callable[[int, Frame], None] = lambda index, frame: None,
) -> Iterator[Prepared]:
    """One for each index, with all that the conditions need. `on_frame` sees each decoded frame."""
    for index, frame in zip(indices, reader.frames(source, indices), strict=True):
        on_frame(index, frame)
        name = source.sha256 if source.count == 1 else f"{source.sha256}/{index:06d}"
        pixels = to_input_size(frame.for_model(spec, source.span), spec)
        yield Prepared(name, pixels, Surroundings())
