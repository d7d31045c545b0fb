from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from overread.domain.sources import Placement
from overread.imaging.frame import Frame


@dataclass(frozen=True)
class Stack:
    """An opened file, whose frames are decoded one at a time."""

    count: int
    frame: Callable[[int], Frame]
    facts: dict[str, Any] = field(default_factory=dict)
    """Fields of ImageFacts that the header gives."""
    place: Callable[[int, Frame], Placement | None] = lambda index, frame: None
    """For frames that may form a volume with those of other files."""
    localiser: bool = False
    codec: str = ""
    """Of one compressed grey frame, with the settings that decide whether it can be decoded."""
    sketch: Callable[[], Frame | None] = lambda: None
    """The frame without its pixels, where nothing noted of it depends on them."""
