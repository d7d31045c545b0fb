"""Images, the cases made of them, and data sets."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import Field

from overread.domain.record import Record

Scaling = Literal["window", "lookup_table", "full_range", "data_range"]


class ImageFacts(Record):
    """What one file says of itself. Empty text and None mean unknown."""

    sha256: str
    is_dicom: bool
    rows: int
    columns: int
    colour: bool
    scaling: Scaling
    patient_id: str = ""
    patient_name: str = ""
    accession: str = ""
    study_uid: str = ""
    series_uid: str = ""
    instance_uid: str = ""
    study_date: date | None = None
    modality: str = ""
    view: str = ""
    sex: str = ""
    age_years: float | None = None
    scanner: str = ""
    burned_in_text: bool = False


class Case(Record):
    file: str
    """Relative to the data set's folder, with forward slashes."""
    image: ImageFacts
    patient: str
    """Cases with the same value are resampled together."""
    patient_known: bool
    split: str = ""
    cells: dict[str, str] = Field(default_factory=dict)
    """The case's row of the label table. It is read as labels only once a model is named."""

    @property
    def pseudonym(self) -> str:
        return pseudonym(self.image.sha256)


def pseudonym(sha256: str) -> str:
    return f"case {sha256[:8]}"


class Excluded(Record):
    file: str
    reason: str


class Dataset(Record):
    name: str
    folder: Path
    added_at: str
    added: int
    labelled: int
    patients: int
    colour: bool
    label_source: Literal["table", "folders", "none"]
    label_table_sha256: str | None = None
    joined_by: str = ""
    columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    splits: dict[str, int] = Field(default_factory=dict)
    skipped: tuple[Excluded, ...] = ()
    refused: tuple[Excluded, ...] = ()
    warnings: tuple[str, ...] = ()
