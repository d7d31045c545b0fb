"""Orders of the shortcut checks, with what a worker sends back."""

from collections.abc import Mapping
from dataclasses import dataclass

from overread.domain.edits import Edit
from overread.domain.record import Floats
from overread.domain.sources import Source
from overread.jobs.image_orders import ModelOrder, Traits, Unreadable
from overread.jobs.order import Order


@dataclass(frozen=True)
class ReadTraits(Order[Traits | Unreadable]):
    task = "overread.tasks.traits:read_traits"
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class ScoredEdits:
    edits: tuple[Edit, ...]
    values: Floats
    """Edits x the card's labels."""
    device: str


@dataclass(frozen=True)
class ScoreEdits(Order[ScoredEdits | Unreadable]):
    """Of a volume, the middle slice is edited. It stops at the first file that cannot be read."""

    task = "overread.tasks.edits:score_edits"
    model: ModelOrder
    edits: tuple[Edit, ...]
    sources: Mapping[str, Source]
    masks: Mapping[str, Source]
    """By the hash of the image that each belongs to."""
