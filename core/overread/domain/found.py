"""What a worker finds in one file."""

from dataclasses import dataclass, field

from overread.domain.cases import Excluded, ImageFacts
from overread.domain.sources import Placement


@dataclass(frozen=True, slots=True)
class Found:
    images: dict[str, ImageFacts]
    """By name: the file's own, or for each entry of an array a path below it."""
    cells: dict[str, dict[str, str]] = field(default_factory=dict)
    """By name, the labels and the split that the file itself gives."""
    placements: tuple[Placement, ...] = ()
    """Its frames may belong to a volume with those of other files."""


@dataclass(frozen=True, slots=True)
class LeftOut:
    excluded: Excluded
    damaged: bool
    lists: tuple[str, ...] = ()
    """The files that a DICOMDIR promises, from its own folder."""
