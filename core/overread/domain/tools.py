from pathlib import Path

from overread.domain.record import Record
from overread_models.card import ModelCard


class ModelVersion(Record):
    """One version of a tool whose weights the workspace holds."""

    name: str
    version: int
    sha256: str
    card: ModelCard
    library: str
    """Which library's definition of the architecture the weights fit."""
    parameters: int
    added_at: str
    weights: Path
