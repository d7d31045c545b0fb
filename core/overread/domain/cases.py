"""Images, the cases made of them, and data sets."""

import sys
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from overread.domain.inclusion import Inclusion
from overread.domain.record import Record
from overread.domain.sources import Part, Source

Scaling = Literal["window", "lookup_table", "full_range", "data_range"]
Irregularity = Literal["tilted", "uneven", "gaps", "unoriented"]
LabelSource = Literal["table", "folders", "arrays", "none"]

IRREGULARITY_WORDS: dict[Irregularity, str] = {
    "tilted": "gantry tilt (not corrected)",
    "uneven": "uneven slice spacing (not resampled)",
    "gaps": "a gap (slices may be missing)",
    "unoriented": "no stated orientation (it may be turned or mirrored)",
}


class ImageFacts(Record):
    """What one image or volume says of itself. Empty text and None mean unknown."""

    sha256: str
    """Of its file; or, where it is not one whole file, of what it is made of."""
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
    scanner_model: str = ""
    site: str = ""
    burned_in_text: bool = False
    secondary_capture: bool = False
    hounsfield: bool = False
    decoded: bool = True
    """False if, in a large import, compressed pixels were only checked to be complete."""
    parts: tuple[Part, ...] = ()
    """Empty for a file that holds this one image and nothing else."""
    positions: tuple[float, ...] = ()
    """Of each slice along the stack, in millimetres."""
    span: tuple[float, float] | None = None
    """Black and white for the slices of a volume that state no window."""
    irregularities: tuple[Irregularity, ...] = ()
    study_incomplete: bool = False
    """Another image of its study was refused at import."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickled in the usual way, each of many thousands would keep its own copy of every key.
        return _unpickled_facts, tuple(value for _, value in self)

    @property
    def slices(self) -> int:
        return sum(len(part.frames) for part in self.parts) or 1

    def parts_of(self, file: str) -> tuple[Part, ...]:
        return self.parts or (Part(file=file, sha256=self.sha256, instance_uid=self.instance_uid),)

    def source(self, folder: Path, file: str) -> Source:
        return Source(
            folder=folder,
            sha256=self.sha256,
            parts=self.parts_of(file),
            positions=self.positions,
            span=self.span,
        )


def _unpickled_facts(*values: Any) -> ImageFacts:
    shared: list[Any] = [sys.intern(at) if isinstance(at, str) else at for at in values]
    fields = dict(zip(ImageFacts.model_fields, shared, strict=True))
    return ImageFacts.model_construct(set(), **fields)


class Case(Record):
    """One image or one volume."""

    file: str
    """Relative to the data set's folder, with forward slashes. A series goes by its first file."""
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

    @property
    def marked_file(self) -> str:
        """Tells apart the files of one name in different data sets."""
        return f"{self.file}#{self.image.sha256[:8]}"

    @property
    def study(self) -> str:
        """Cases with the same value count as one in an audit."""
        named = self.image.study_uid or self.image.accession
        return f"{self.patient}/{named}" if named else self.file

    def source(self, folder: Path) -> Source:
        return self.image.source(folder, self.file)


def pseudonym(sha256: str, slice_index: int | None = None) -> str:
    return f"case {sha256[:8]}" + ("" if slice_index is None else f", slice {slice_index + 1}")


class Excluded(Record):
    file: str
    reason: str


class Dataset(Record):
    name: str
    folder: Path
    added_at: str
    added: int
    """Images and volumes."""
    volumes: int
    files: int
    """Those that the images and volumes were read from."""
    studies: int
    labelled: int
    patients: int
    colour: bool
    label_source: LabelSource
    label_table_sha256: str | None = None
    joined_by: str = ""
    columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    splits: dict[str, int] = Field(default_factory=dict)
    inclusion: Inclusion = Inclusion()
    excluded: int = 0
    """By the inclusion rules."""
    skipped: tuple[Excluded, ...] = ()
    refused: tuple[Excluded, ...] = ()
    warnings: tuple[str, ...] = ()
