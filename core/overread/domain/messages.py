"""What an HL7 message or a DICOM structured report says, in the terms that they share."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from overread.domain.cases import Excluded
from overread.domain.record import Record

Outcome = Literal["present", "absent", "indeterminate", "failed", "cancelled"]
Stage = Literal["preliminary", "final", "corrected"]


@dataclass(frozen=True, slots=True)
class Concept:
    code: str = ""
    scheme: str = ""
    meaning: str = ""

    @property
    def key(self) -> str:
        return f"{self.scheme}:{self.code}" if self.code else ""

    @property
    def name(self) -> str:
        return self.meaning or self.code

    @property
    def label(self) -> str:
        code = self.key.lstrip(":")
        both = f"{self.meaning} ({code})" if code and self.meaning else ""
        return both or self.meaning or code or "The result that names no finding"


@dataclass(frozen=True, slots=True)
class Statement:
    """Of one finding, or of one instance of it."""

    finding: Concept
    """Empty where the sender gives a result without saying of what."""
    outcome: Outcome | None = None
    score: float | None = None
    stage: Stage = "final"
    version: str = ""
    fault: str = ""
    """Why the result cannot be used."""


@dataclass(frozen=True, slots=True)
class Study:
    accession: str
    study_date: str
    scanner: str = ""
    site: str = ""
    patient_id: str = ""
    patient_class: str = ""
    sex: str = ""
    age: str = ""


@dataclass(frozen=True, slots=True)
class Report:
    """One OBR group, or one structured report."""

    origin: str
    study: Study
    statements: tuple[Statement, ...]
    others: Outcome | None = None
    """What it says of all the findings that it does not name."""
    order: Concept = field(default_factory=Concept)
    """What was asked for, where that is an analysis and not an examination."""
    stage: Stage = "final"
    issued: datetime | None = None
    """Always with an offset: UTC where the sender states none."""
    version: str = ""
    uid: str = ""
    replaces: tuple[str, ...] = ()
    numbers: tuple[tuple[str, str], ...] = ()
    """Each field that may hold the accession number, with its value, the likeliest first."""
    unread: tuple[Concept, ...] = ()
    """The names of those observations that might be findings, but have no flag or score."""
    notes: tuple[str, ...] = ()
    """What the user should know of how it was read. Free of identifiers."""
    choices_used: tuple[str, ...] = ()


@dataclass
class Harvest:
    """All that some files held."""

    reports: list[Report] = field(default_factory=list)
    refused: list[Excluded] = field(default_factory=list)
    skipped: list[Excluded] = field(default_factory=list)

    def refuse(self, origin: str, reason: str) -> None:
        self.refused.append(Excluded(file=origin, reason=reason))

    def skip(self, origin: str, reason: str) -> None:
        self.skipped.append(Excluded(file=origin, reason=reason))

    def extend(self, other: "Harvest") -> None:
        self.reports += other.reports
        self.refused += other.refused
        self.skipped += other.skipped


class Choice(Record):
    kind: str
    """The word before the colon or the equals sign in --map, or "ignore"."""
    finding: str = ""
    text: str


class Choices(Record):
    """What the user has said of a sender's messages."""

    places: dict[str, str] = {}  # noqa: RUF012
    """For a field such as the scanner, an HL7 field or a DICOM keyword."""
    values: dict[str, Choice] = {}  # noqa: RUF012
    concepts: dict[str, Choice] = {}  # noqa: RUF012

    def over(self, earlier: "Choices") -> "Choices":
        return Choices(
            places=earlier.places | self.places,
            values=earlier.values | self.values,
            concepts=earlier.concepts | self.concepts,
        )


class FindingCodes(Record):
    """How a tool's messages have been read, so that a single later one is read alike."""

    choices: Choices = Choices()
    names: dict[str, str] = {}  # noqa: RUF012
    """The name that each code first had, which it then keeps."""
    shared_fields: tuple[str, ...] = ()
    """Those that turned out not to hold accession numbers."""
    flag_findings: tuple[str, ...] = ()
    """Those whose numbers are flags, 0 and 1, and not scores."""
    named_by_order: bool = False
    """Its observations name no finding, so the name of the order stands in."""
