"""Orders about a checkpoint, with what a worker sends back."""

from dataclasses import dataclass
from pathlib import Path

from overread.jobs.order import Order
from overread_models.card import ModelCard


@dataclass(frozen=True)
class ProvenModel:
    library: str
    parameters: int


@dataclass(frozen=True)
class ProveModel(Order[ProvenModel]):
    task = "overread.tasks.models:prove_model"
    weights: Path
    card: ModelCard
