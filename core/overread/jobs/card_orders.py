"""Orders for checking a card, with what a worker sends back."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.preparations import Variant
from overread.domain.record import Floats
from overread.domain.settings import Device
from overread.domain.sources import Source
from overread.jobs.image_orders import Unreadable
from overread.jobs.order import Order
from overread_models.card import ModelCard


@dataclass(frozen=True)
class Tried:
    variant: int
    image: str
    values: Floats
    """The slices that the card chooses x its labels."""
    device: str


@dataclass(frozen=True)
class Impossible:
    """The model or an image cannot take this variant, so none of its scores count."""

    variant: int
    reason: str


@dataclass(frozen=True)
class TryVariants(Order[list[Tried] | Impossible | Unreadable]):
    task = "overread.tasks.card_trials:try_variants"
    weights: Path
    card: ModelCard
    variants: tuple[Variant, ...]
    wanted: tuple[tuple[Source, tuple[int, ...]], ...]
    """Each image, with the positions of the variants that it needs."""
    device: Device
    stage: str


@dataclass(frozen=True)
class CountOutputs(Order[int]):
    task = "overread.tasks.card_trials:count_outputs"
    weights: Path
    card: ModelCard


@dataclass(frozen=True)
class DrawInputs(Order[bytes]):
    """Answers with a PNG of the images side by side, as the model sees them."""

    task = "overread.tasks.card_trials:draw_inputs"
    card: ModelCard
    sources: tuple[Source, ...]
