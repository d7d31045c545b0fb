"""Orders that train a network or try remedies on it, with what a worker sends back."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.policy import Policy
from overread.domain.record import Integers
from overread.domain.repair import Remedy, Trial
from overread.domain.settings import Device
from overread.domain.sources import Source
from overread.domain.training import Population, Training, TrainingSettings
from overread.jobs.image_orders import Unreadable
from overread.jobs.order import Order
from overread_models.card import ModelCard


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled images or volumes."""

    sources: tuple[Source, ...]
    truth: Integers
    """Images x the card's findings: 1, 0 or UNKNOWN."""
    studies: Integers
    """For each image. Those with one number are judged together."""
    patients: Integers


@dataclass(frozen=True, eq=False)
class Lesson:
    """A model, and all that it may learn from. The cases that will test it never come here."""

    weights: Path
    card: ModelCard
    fit: dict[Population, Examples]
    select: dict[Population, Examples]
    """Both hold "old", and "new" if there are new cases."""
    policy: Policy
    settings: TrainingSettings
    device: Device
    folder: Path
    """For checkpoints. The same lesson goes on from the last one that it finds there."""


@dataclass(frozen=True)
class Trained:
    weights: Path
    """A safetensors file in the lesson's folder."""
    card: ModelCard
    training: Training
    unreadable: tuple[Unreadable, ...]


@dataclass(frozen=True)
class TrainNetwork(Order[Trained]):
    task = "overread.tasks.training:train_network"
    own_process = True
    lesson: Lesson


@dataclass(frozen=True)
class Remedied:
    trials: tuple[Trial, ...]
    remedy: Remedy
    why_chosen: str
    weights: Path | None
    """None if the chosen remedy changes only the card."""
    card: ModelCard
    training: Training | None
    unreadable: tuple[Unreadable, ...]


@dataclass(frozen=True)
class TryRemedies(Order[Remedied]):
    task = "overread.tasks.repairing:try_remedies"
    own_process = True
    lesson: Lesson
    remedies: tuple[Remedy, ...]
    imitate: bool = True
    """Make some of the replayed old cases look like the new."""
