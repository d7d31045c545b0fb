from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from overread.domain.sources import Source
from overread.jobs.order import Order
from overread_models.card import Modality


@dataclass(frozen=True)
class Sheet:
    content: bytes
    unchanged: tuple[str, ...]
    """The shifts that changed the image at no level."""


@dataclass(frozen=True)
class DrawSheet(Order[Sheet]):
    task = "overread.tasks.contact_sheet:draw_sheet"
    rows: tuple[tuple[str, Modality], ...]
    """Each shift, with the modality that decides its phantom and which levels are everyday."""
    image: Path | Source | None
    slice: int | None
    form: Literal["PNG", "JPEG"]
