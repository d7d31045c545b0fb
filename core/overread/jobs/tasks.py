"""Orders for scoring, planning, reports and the demo, with what a worker sends back."""

from dataclasses import dataclass, field
from pathlib import Path

from overread.domain.audit import Analysis, Audit
from overread.domain.cases import Excluded, ImageFacts
from overread.domain.picture import Picture
from overread.domain.plan import AuditPlan, Brief, Condition
from overread.domain.record import Floats, Integers
from overread.domain.scores import Reference, Scores
from overread.domain.settings import Device
from overread.domain.signature import Signer, Verification
from overread.domain.tools import ModelVersion
from overread.jobs.order import Order
from overread_models.card import InputSpec, ModelCard


@dataclass(frozen=True)
class Source:
    """An image file, and the hash that it must still have."""

    path: Path
    sha256: str


@dataclass(frozen=True)
class LeftOut:
    excluded: Excluded
    damaged: bool


@dataclass(frozen=True)
class IndexFiles(Order[ImageFacts | LeftOut]):
    """Answers once for each file, in order."""

    task = "overread.tasks.images:index_files"
    folder: Path
    files: tuple[str, ...]


@dataclass(frozen=True)
class ReadPicture(Order[Picture]):
    task = "overread.tasks.images:read_picture"
    path: Path
    sha256: str | None = None


@dataclass(frozen=True)
class RenderPng(Order[bytes]):
    task = "overread.tasks.images:render_png"
    path: Path


@dataclass(frozen=True)
class PreviewShift(Order[Picture]):
    """The image as the model sees it, once for each condition."""

    task = "overread.tasks.scoring:preview_shift"
    source: Source
    spec: InputSpec
    conditions: tuple[Condition, ...]
    seed: int


@dataclass(frozen=True)
class Scored:
    condition: Condition
    images: tuple[str, ...]
    values: Floats
    device: str


@dataclass(frozen=True)
class Unreadable:
    image: str
    reason: str


@dataclass(frozen=True)
class ScoreImages(Order[list[Scored] | Unreadable]):
    task = "overread.tasks.scoring:score_images"
    model: ModelVersion
    wanted: tuple[tuple[Source, tuple[Condition, ...]], ...]
    seed: int
    device: Device


@dataclass(frozen=True)
class AnalyseScores(Order[Analysis]):
    task = "overread.tasks.auditing:analyse_scores"
    card: ModelCard
    plan: AuditPlan
    scores: Scores
    reference: Reference | None
    patients: Integers
    seed: int
    resamples: int


@dataclass(frozen=True)
class PlanWithModel(Order[AuditPlan | str]):
    """Answers with the plan, or with the reason why the model gave none."""

    task = "overread.tasks.language:plan"
    own_process = True
    gguf: Path
    brief: Brief


@dataclass(frozen=True)
class TryLanguageModel(Order[str]):
    task = "overread.tasks.language:try_model"
    own_process = True
    gguf: Path


@dataclass(frozen=True)
class FetchLanguageModel(Order[Path]):
    task = "overread.tasks.language:fetch"
    own_process = True
    uses_network = True
    name: str
    folder: Path


@dataclass(frozen=True)
class KeyChoice:
    """The user's PKCS#12 file, or else the workstation key in its folder."""

    workstation_folder: Path
    pkcs12: Path | None
    password: str | None = field(repr=False)


@dataclass(frozen=True)
class CheckKey(Order[Signer]):
    task = "overread.tasks.reporting:check_key"
    key: KeyChoice


@dataclass(frozen=True)
class SignedPdf:
    content: bytes
    signer: Signer


@dataclass(frozen=True)
class WriteAuditReport(Order[SignedPdf]):
    task = "overread.tasks.reporting:write_audit_report"
    audit: Audit
    example_files: dict[str, Path] | None
    """By hash, the images that may be printed; None leaves all images out."""
    key: KeyChoice


@dataclass(frozen=True)
class VerifyPdf(Order[Verification]):
    task = "overread.tasks.reporting:verify"
    path: Path
    roots: tuple[Path, ...]
    workstation_folder: Path


@dataclass(frozen=True)
class MakeDemoStudies(Order[None]):
    task = "overread.tasks.demo:make_studies"
    folder: Path
    count: int


@dataclass(frozen=True)
class TrainDemoModel(Order[None]):
    task = "overread.tasks.demo:train_model"
    folder: Path


@dataclass(frozen=True)
class Capabilities:
    devices: tuple[str, ...]
    decoders: dict[str, bool]


@dataclass(frozen=True)
class ListCapabilities(Order[Capabilities]):
    task = "overread.tasks.capabilities:list_capabilities"
