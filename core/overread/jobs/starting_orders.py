"""Orders that come before and after the training of a new model, with what a worker sends back."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.audit import Result
from overread.domain.record import Integers
from overread.domain.scores import Scores
from overread.domain.settings import Device
from overread.jobs.order import Order
from overread_models.card import ModelCard


@dataclass(frozen=True)
class Published:
    weights: Path
    repository: str
    architecture: str


@dataclass(frozen=True)
class FetchWeights(Order[Published]):
    task = "overread.tasks.starting:fetch_weights"
    own_process = True
    uses_network = True
    architecture: str
    repository: str | None
    """None for the architecture's usual one."""
    folder: Path


@dataclass(frozen=True)
class Start:
    card: ModelCard
    operations: int
    """The arithmetic in scoring one input."""
    has_batch_norm: bool
    on_gpu: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class WriteStart(Order[Start]):
    task = "overread.tasks.starting:write_start"
    card: ModelCard
    """With the architecture as it was spelt, and the size of the images themselves."""
    size_is_given: bool
    colour: bool
    weights: Path | None
    weights_card: ModelCard | None
    seed: int
    device: Device
    out: Path


@dataclass(frozen=True, eq=False)
class MeasureHeldOut(Order[list[Result]]):
    task = "overread.tasks.held_out:measure_held_out"
    card: ModelCard
    scores: Scores
    truth: Integers
    patients: Integers
    """All three are by study."""
