"""Orders that write a model's files, or the record of how it was made."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.exports import ChangeRecord, ExportedFile
from overread.domain.trained import TrainedModel
from overread.jobs.order import Order
from overread.jobs.tasks import KeyChoice, SignedPdf
from overread_models.card import ModelCard


@dataclass(frozen=True)
class WrittenModel:
    files: tuple[ExportedFile, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class WriteModel(Order[WrittenModel]):
    task = "overread.tasks.exporting:write_model"
    own_process = True
    weights: Path
    card: ModelCard
    folder: Path
    stem: str
    """Every file's name begins with this."""


@dataclass(frozen=True)
class WriteChangeRecord(Order[SignedPdf]):
    task = "overread.tasks.learning_reports:write_change_record"
    record: ChangeRecord
    key: KeyChoice


@dataclass(frozen=True)
class WriteTrainingReport(Order[SignedPdf]):
    task = "overread.tasks.learning_reports:write_training_report"
    model: TrainedModel
    command: str
    finished_at: str
    key: KeyChoice
