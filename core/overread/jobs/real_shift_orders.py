"""Orders that compare two data sets, with what a worker sends back."""

from dataclasses import dataclass

from overread.domain.picture import Picture
from overread.domain.real_shift import DataComparison, Difference, Side
from overread.domain.sources import Source
from overread.jobs.order import Order
from overread.jobs.tasks import KeyChoice, SignedPdf
from overread_models.card import InputSpec


@dataclass(frozen=True)
class Explained:
    difference: Difference
    read: dict[Side, int]
    unreadable: dict[Side, list[str]]
    """The reason for each."""


@dataclass(frozen=True)
class ExplainDifference(Order[Explained]):
    task = "overread.tasks.real_shift:explain_difference"
    sources: dict[Side, tuple[Source, ...]]
    """One for each patient, in a random order."""
    most: int
    """To read on each side. The others stand in for those that cannot be read."""
    spec: InputSpec
    modality: str
    shifts: tuple[str, ...]
    seed: int


@dataclass(frozen=True)
class PictureDifference(Order[tuple[Picture, ...]]):
    """Answers with a picture under each of `picture_titles`, for each pair of examples."""

    task = "overread.tasks.real_shift:picture_difference"
    comparison: DataComparison
    sources: dict[str, Source]
    """By hash, the examples that may be shown."""


@dataclass(frozen=True)
class WriteDataComparisonReport(Order[SignedPdf]):
    task = "overread.tasks.real_shift_report:write_report"
    comparison: DataComparison
    sources: dict[str, Source] | None
    """By hash, the examples that may be printed; None leaves all images out."""
    key: KeyChoice
