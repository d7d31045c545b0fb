"""What can be asked about a candidate or a version, and the answers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from overread.domain.candidates import Decision, RepairSummary, Standing
from overread.domain.exports import ExportedFile
from overread.domain.record import Record
from overread.domain.repair import REGULATORY_WARNING
from overread.domain.runs import SignedReport
from overread.domain.sections import Section, section_lines
from overread.domain.wording import local_time, signed_by
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Request
from overread.operations.reports import ReportOptions
from overread.operations.tools.fields import Line, Passage


def _named(person: str) -> str:
    if not any(letter.isalpha() for letter in person):
        raise ValueError("should be the name of the person who decides")
    return person


Person = Annotated[
    Line, AfterValidator(_named), Argument("PERSON"), Field(description="who decides, by name")
]
Note = Annotated[Passage, Argument("TEXT"), Field(description="why, for the record")]
CandidateName = Annotated[
    str,
    Argument("NAME", positional=True),
    Field(description="the candidate's name, or the run of its repair"),
]


class ShowCandidate(Request):
    name: CandidateName


class ApproveCandidate(ReportOptions):
    name: CandidateName
    by: Person
    note: Note = ""
    despite: Annotated[Passage, Argument("REASON")] = Field(
        "", description="approve it though the gate was inconclusive, for this reason"
    )
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="also write the signed change record"
    )

    def needs_approval(self) -> str:
        return f"adopting the candidate '{self.name}'. {REGULATORY_WARNING.removesuffix('.')}"


class RollBack(Request):
    name: Annotated[str, Argument("NAME", positional=True)] = Field(
        description="the model, not its candidate"
    )
    by: Person
    to: Annotated[int | None, Argument("VERSION")] = Field(
        None, ge=1, description="the version to restore (default: the one before)"
    )
    note: Note = ""

    def needs_approval(self) -> str:
        return f"withdrawing the current version of '{self.name}'"


class ExportModel(ReportOptions):
    name: Annotated[str, Argument("NAME", positional=True)] = Field(
        description="a model, NAME@1 for a version, or a candidate"
    )
    out: Annotated[UserPath, Argument("DIR")] = Field(description="the folder to write into")

    def needs_approval(self) -> str:
        return f"exporting '{self.name}', and signing its change record if it was repaired"


class CandidateList(Record):
    candidates: tuple[RepairSummary, ...]
    """Newest first."""

    def lines(self) -> Iterator[str]:
        for at in self.candidates:
            yield f"{at.run}  {at}\n  {at.headline}. {at.standing_text}"
        if not self.candidates:
            yield "There are no candidates yet. `overread repair` makes one."


class Decided(Decision):
    advice: tuple[str, ...]
    """What has not happened by itself, and is left to do."""
    warning: str | None = None
    report: SignedReport | None = None

    def lines(self) -> Iterator[str]:
        yield f"{self.text}.\nDecided by {self.by}, {local_time(self.decided_at)}."
        yield from filter(None, [self.reasons])
        yield from self.advice
        if self.warning:
            yield f"Warning: {self.warning}"
        yield f"Run: {self.run}"
        if self.report:
            yield f"{signed_by(self.report.signer)}\nReport: {self.report.exported_to}"


class ModelExported(Record):
    name: str
    version: int
    out: Path
    files: tuple[ExportedFile, ...]
    notes: tuple[str, ...]
    """How the files were checked, and any format that could not be made, with the reason."""
    repair: str | None = None
    standing: Standing | None = None
    mark: str | None = None
    """Why it must not be used on patients, as its cards also say."""
    warning: str | None = None

    def lines(self) -> Iterator[str]:
        yield f"Exported '{self.name}', version {self.version}, to {self.out}"
        yield from filter(None, [self.mark])
        rows = [(at.name, at.description) for at in self.files]
        yield from section_lines(Section("Files", ("Name", "What it is"), (1, 1), rows))
        yield ""
        yield from self.notes
        if self.warning:
            yield f"Warning: {self.warning}"
