"""The order for pictures of several cases, each unchanged and shifted."""

from dataclasses import dataclass

from overread.domain.plan import Condition
from overread.domain.sources import Source
from overread.jobs.order import Order
from overread_models.card import InputSpec


@dataclass(frozen=True)
class PngPair:
    original: bytes
    shifted: bytes


@dataclass(frozen=True)
class DrawPairs(Order[PngPair | str]):
    """Answers once for each slice, in order: with its pair, or with why it cannot be shown."""

    task = "overread.tasks.gallery:draw_pairs"
    slices: tuple[tuple[Source, int], ...]
    spec: InputSpec
    condition: Condition
    seed: int
    thumbnail_side: int | None = None
    """For the window. Without it they are to leave the program, so the shifted one is marked."""
