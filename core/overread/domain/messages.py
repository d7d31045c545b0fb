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


class FindingCodes(Record):
    """The name that each code first had in a tool's messages, which it then keeps."""

    names: dict[str, str] = {}  # noqa: RUF012
    named_by_order: bool = False
    """Its observations name no finding, so the name of the order stands in."""
