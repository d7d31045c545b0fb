"""Changes to an image that should not matter to a model, by which it is probed."""

from dataclasses import dataclass

EDITS_VERSION = 1
"""Scores of edited images are cached under it, so it changes whenever their drawing does."""

Box = tuple[float, float, float, float]
"""Top, left, bottom and right, as shares of the sides."""


@dataclass(frozen=True)
class Marker:
    name: str
    shape: str
    height: float
    """As a share of the image's shorter side."""
    colour: tuple[float, float, float] = (1, 1, 1)


@dataclass(frozen=True)
class Place:
    name: str
    down: float
    across: float
    """0 is against the top or left side, and 1 against the other."""


@dataclass(frozen=True)
class Paste:
    marker: Marker
    places: tuple[Place, ...]
    as_control: bool = False
    """In the opposite tone, at the one of the places where that stands out most."""


@dataclass(frozen=True)
class Graft:
    donor: str
    boxes: tuple[Box, ...] = ()
    """What is taken from the donor. If there are none, all outside both images' masks."""


@dataclass(frozen=True)
class Edit:
    image: str
    change: Paste | Graft | None = None

    @property
    def images(self) -> tuple[str, ...]:
        return (self.image, self.change.donor) if isinstance(self.change, Graft) else (self.image,)
