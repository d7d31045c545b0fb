"""Orders for analysis, planning, reports and the demo, with what a worker sends back."""

from dataclasses import dataclass, field
from pathlib import Path

from overread.domain.audit import Analysis, Finding
from overread.domain.audit_run import Audit
from overread.domain.plan import AuditPlan, Condition
from overread.domain.record import Integers
from overread.domain.scores import Reference, Scores
from overread.domain.signature import Signer, Verification
from overread.domain.sources import Source
from overread.jobs.order import Order
from overread_models.card import ModelCard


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
    other_findings: tuple[Finding, ...] = ()
    """Of subgroups and shortcuts, to be ranked with the rest."""
    idle: frozenset[Condition] = frozenset()
    """Those that changed no image. They get no verdict, as they would seem to hold."""


@dataclass(frozen=True)
class KeyChoice:
    """The user's PKCS#12 file or PKCS#11 library, or else the workstation key in its folder."""

    workstation_folder: Path
    file: Path | None
    password: str | None = field(repr=False)
    label: str | None = None


@dataclass(frozen=True)
class CheckKey(Order[Signer]):
    task = "overread.tasks.signing:check_key"
    key: KeyChoice


@dataclass(frozen=True)
class SignedPdf:
    content: bytes
    signer: Signer


@dataclass(frozen=True)
class WriteAuditReport(Order[SignedPdf]):
    task = "overread.tasks.reporting:write_audit_report"
    audit: Audit
    example_files: dict[str, Source] | None
    """By hash, the images that may be printed; None leaves all images out."""
    key: KeyChoice


@dataclass(frozen=True)
class VerifyPdf(Order[Verification]):
    task = "overread.tasks.signing:verify"
    path: Path
    roots: tuple[Path, ...]
    workstation_folder: Path


@dataclass(frozen=True)
class ApprovePdf(Order[tuple[SignedPdf, str, Verification]]):
    """Answers with the signed file, its title and how it now verifies."""

    task = "overread.tasks.signing:approve"
    pdf: VerifyPdf
    key: KeyChoice
    note: str


@dataclass(frozen=True)
class MakeKey(Order[tuple[bytes, bytes, Signer]]):
    task = "overread.tasks.signing:make_key"
    name: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class MakeDemoStudies(Order[None]):
    task = "overread.tasks.demo:make_studies"
    folder: Path
    count: int


@dataclass(frozen=True)
class MakeLaterDemoStudies(MakeDemoStudies):
    task = "overread.tasks.demo:make_later_studies"


@dataclass(frozen=True)
class TrainDemoModel(Order[None]):
    task = "overread.tasks.demo:train_model"
    folder: Path
