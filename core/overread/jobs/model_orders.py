"""Orders about a model file, with what a worker sends back."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.tools import ModelFacts
from overread.jobs.order import Order
from overread_models.card import ModelCard


@dataclass(frozen=True)
class InspectModel(Order[ModelFacts]):
    task = "overread.tasks.models:inspect_model"
    path: Path


@dataclass(frozen=True)
class GatherModel(Order[Path]):
    """Answers with one file that holds the whole model: itself, or an archive in the folder."""

    task = "overread.tasks.models:gather_model"
    path: Path
    folder: Path


@dataclass(frozen=True)
class ProvenModel:
    card: ModelCard
    """Completed with what the file states. Score with this one."""
    format: str
    library: str
    parameters: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ProveModel(Order[ProvenModel]):
    task = "overread.tasks.models:prove_model"
    weights: Path
    card: ModelCard | None
