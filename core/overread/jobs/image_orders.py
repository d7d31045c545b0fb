"""Orders that read and score images, with what a worker sends back."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.found import Found, LeftOut
from overread.domain.picture import Picture
from overread.domain.plan import Condition
from overread.domain.record import Floats
from overread.domain.settings import Device
from overread.domain.sources import Source
from overread.domain.tools import ModelVersion
from overread.jobs.order import Order
from overread_models.card import InputSpec


@dataclass(frozen=True)
class IndexFiles(Order[Found | LeftOut]):
    """Answers once for each file, in order."""

    task = "overread.tasks.images:index_files"
    folder: Path
    files: tuple[str, ...]
    decode_all: bool = True


@dataclass(frozen=True)
class ReadPicture(Order[Picture]):
    task = "overread.tasks.images:read_picture"
    source: Source
    slice: int


@dataclass(frozen=True)
class Rendered:
    png: bytes
    slice: int
    slices: int


@dataclass(frozen=True)
class RenderPng(Order[Rendered]):
    task = "overread.tasks.images:render_png"
    image: Path | Source
    slice: int | None


@dataclass(frozen=True)
class PreviewShift(Order[Picture]):
    """The image as the model sees it, once for each condition. Of a 3-D network's whole input
    it is the slice that varies most, whichever is asked for."""

    task = "overread.tasks.scoring:preview_shift"
    source: Source
    slice: int
    spec: InputSpec
    conditions: tuple[Condition, ...]
    seed: int


@dataclass(frozen=True)
class Scored:
    condition: Condition
    image: str
    values: Floats
    """The slices that the card chooses x its labels."""
    device: str


@dataclass(frozen=True)
class Unreadable:
    image: str
    reason: str


@dataclass(frozen=True)
class Traits:
    image: str
    values: Floats


@dataclass(frozen=True)
class ModelOrder:
    version: ModelVersion
    device: Device
    run: str
    """The worker keeps the model loaded between the orders of one run."""


@dataclass(frozen=True)
class Speed:
    batch_size: int
    scores_per_second: float


@dataclass(frozen=True)
class MeasureSpeed(Order[Speed]):
    task = "overread.tasks.scoring:measure_speed"
    model: ModelOrder


@dataclass(frozen=True)
class ScoreImages(Order[list[Scored | Traits] | Unreadable]):
    task = "overread.tasks.scoring:score_images"
    model: ModelOrder
    wanted: tuple[tuple[Source, tuple[Condition, ...]], ...]
    seed: int
    describe: frozenset[str]
    """The images whose traits are wanted too."""
    batch_size: int | None
