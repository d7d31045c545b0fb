"""What a model flags in one image, how strongly, and where."""

from typing import Literal

from overread.domain.boxes import Box
from overread.domain.record import Record

MapKind = Literal["grad_cam", "occlusion"]
MAP_WORDS: dict[MapKind, str] = {"grad_cam": "Grad-CAM", "occlusion": "occlusion"}


class Place(Record):
    where: str
    """Such as "right lower zone"."""
    box: Box
    """In the pixels of the image as it is stored."""
    share: float
    """Of the map's weight."""


class GroundedFinding(Record):
    label: str
    score: float
    threshold: float | None
    """None for a multi-class model, which calls its highest score."""
    flagged: bool
    map: MapKind | None = None
    """None if the finding was not looked for."""
    places: tuple[Place, ...] = ()
    """The strongest first."""
    outside_anatomy: float | None = None
    """The share of the map's weight. None without an outline."""


class SimilarCase(Record):
    file: str
    case: str
    has_finding: bool
    score: float
    similarity: float
    """A cosine, from -1 to 1."""
    printable: bool
