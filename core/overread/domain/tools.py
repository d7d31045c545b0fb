from pathlib import Path
from typing import Any

from overread.domain.record import Record
from overread_models.card import ModelCard


class ModelVersion(Record):
    """One version of a tool whose weights the workspace holds."""

    name: str
    version: int
    sha256: str
    card: ModelCard
    library: str
    """Which library defines the network, or runs it."""
    parameters: int
    added_at: str
    weights: Path


class Learnt(Record):
    """Short hashes of the images and patients that a model, or an ancestor, learnt from here."""

    fit: frozenset[str] = frozenset()
    select: frozenset[str] = frozenset()


class ModelFacts(Record):
    """What a model file tells by itself, with no card. None means that it does not tell."""

    format: str
    architectures: tuple[str, ...] = ()
    """As a card names them. Several means that they compute different things: ask which."""
    channels: int | None = None
    size: tuple[int, int] | None = None
    size_is_fixed: bool = False
    """If not, the size is only the customary one."""
    outputs: int | None = None
    """How many labels the card needs, not counting heads that were never trained."""
    probabilities: bool | None = None
    customary_mean: tuple[float, ...] | None = None
    customary_std: tuple[float, ...] | None = None
    """Of the architecture's published weights: a suggestion, not a fact about this file."""
    card: dict[str, Any] = {}  # noqa: RUF012
    """The keys of a card that the file states, nested as in the TOML."""
    missing: tuple[str, ...] = ()
    """The keys that a person must still give, such as "labels" or "loading.head"."""
    questions: dict[str, str] = {}  # noqa: RUF012
    """For a missing key that needs it, why it is needed and what it may be."""
    notes: tuple[str, ...] = ()
