"""Orders that explain a model's calls, with what a worker sends back."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.boxes import Box
from overread.domain.case_pictures import CasePictures, MeanPictures, Pixels
from overread.domain.explanation import (
    Direction,
    ExplainedCase,
    Explanation,
    GeneratorName,
    RegionKind,
)
from overread.domain.grounding import GroundedFinding
from overread.domain.picture import Picture
from overread.domain.segmenters import Segmenter, SegmenterCard
from overread.domain.settings import Device
from overread.domain.sources import Source
from overread.domain.tools import ModelVersion
from overread.jobs.image_orders import Unreadable
from overread.jobs.order import Order
from overread.jobs.tasks import KeyChoice, SignedPdf


@dataclass(frozen=True)
class Shown:
    """One image, or one slice of a volume."""

    file: str
    source: Source
    slice: int | None
    patient: str
    printable: bool
    has_finding: bool | None


@dataclass(frozen=True)
class Example(Shown):
    score: float
    flagged: bool
    called_normal: bool
    """No finding at all is flagged."""


@dataclass(frozen=True)
class Site:
    """What the generators may draw on."""

    examples: tuple[Example, ...]
    selection: tuple[Shown, ...]
    """Only to measure the prior."""
    cache: Path
    prior_steps: int


@dataclass(frozen=True)
class RegionChoice:
    kind: RegionKind | None = None
    """None is the anatomy where it is found, and else what is salient."""
    part: str | None = None
    """Of the anatomy."""
    box: Box | None = None
    snap: bool = False


@dataclass(frozen=True)
class PriorFitted:
    error: float | None
    seconds: float


@dataclass(frozen=True)
class Setting:
    device: str
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Explained:
    case: ExplainedCase
    pictures: CasePictures


@dataclass(frozen=True)
class TextEdit:
    folder: Path
    prompt: str


@dataclass(frozen=True)
class ExplainCases(Order[Explained | Unreadable | PriorFitted | Setting]):
    task = "overread.tasks.explaining:explain_cases"
    model: ModelVersion
    device: Device
    label: str
    direction: Direction
    cases: tuple[Shown, ...]
    site: Site
    region: RegionChoice
    generators: tuple[GeneratorName, ...]
    candidates: int
    segmenter: Segmenter | None
    second: tuple[ModelVersion, str] | None
    """With its own name for the label."""
    text: TextEdit | None


@dataclass(frozen=True, eq=False)
class Located:
    findings: tuple[GroundedFinding, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class LocateFindings(Order[Located | Unreadable]):
    task = "overread.tasks.locating:locate_findings"
    model: ModelVersion
    device: Device
    cases: tuple[Shown, ...]
    labels: tuple[str, ...]
    """Looked for even where they are not flagged."""
    segmenter: Segmenter | None


@dataclass(frozen=True, eq=False)
class Outlined:
    regions: dict[str, tuple[Box, float]]
    """Each one's box, and its share of the image."""
    png: bytes


@dataclass(frozen=True)
class OutlineImage(Order[Outlined]):
    task = "overread.tasks.locating:outline_image"
    image: Shown
    by: Segmenter | Box


@dataclass(frozen=True)
class TrySegmenter(Order[None]):
    task = "overread.tasks.locating:try_segmenter"
    file: Path
    card: SegmenterCard


@dataclass(frozen=True, eq=False)
class ScorePixels(Order[tuple[float, bool]]):
    """Answers with the score and the call for each image."""

    task = "overread.tasks.locating:score_pixels"
    model: ModelVersion
    device: Device
    label: str
    images: tuple[Pixels, ...]


@dataclass(frozen=True, eq=False)
class PrintPictures(Order[bytes]):
    """Answers with a PNG for each picture, marked where it says that it is synthetic."""

    task = "overread.tasks.printing:print_pictures"
    pictures: tuple[tuple[Picture, bool], ...]


@dataclass(frozen=True, eq=False)
class ReportedRun:
    run: Explanation
    cases: tuple[tuple[ExplainedCase, CasePictures | None], ...]
    mean: MeanPictures | None
    hand_picked: bool


@dataclass(frozen=True)
class WriteExplanationReport(Order[SignedPdf]):
    task = "overread.tasks.explanation_report:write_report"
    title: str
    runs: tuple[ReportedRun, ...]
    key: KeyChoice
