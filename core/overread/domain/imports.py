"""How a file of results was read, and what importing it did."""

from collections.abc import Iterator
from typing import Literal

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.wording import count

ImportKind = Literal["results", "exams"]
DayOrder = Literal["day_first", "month_first", "year_first"]
Mark = Literal["point", "comma"]
Repeats = Literal["corrections", "parts"]
Topic = Literal["mapping", "date_order", "decimal_mark", "repeats"]

FIELD_TITLES = {
    "accession": "Accession number",
    "study_date": "Study date",
    "finding": "Finding",
    "flag": "Flag",
    "score": "Score",
    "threshold": "Threshold",
    "status": "Status",
    "error": "Error, if it failed",
    "eligible": "Eligible: yes or no",
    "analysed": "Analysed: yes or no",
    "indeterminate": "Indeterminate: yes or no",
    "corrected": "Corrected: yes or no",
    "issued": "Time of issue",
    "version": "Version",
    "scanner": "Scanner",
    "site": "Site",
    "patient_id": "Patient id",
    "patient_class": "Patient class",
    "sex": "Sex",
    "age": "Age",
}
"""A wide table also has the fields `flag:FINDING` and `score:FINDING`."""
RESULT_FIELDS = (
    "finding",
    "flag",
    "score",
    "threshold",
    "error",
    "analysed",
    "indeterminate",
    "version",
)
"""Those that an exam list lacks."""


class Question(InputError):
    """The file has two readings, and an option says which is meant."""

    def __init__(self, message: str, topic: Topic = "mapping") -> None:
        super().__init__(message)
        self.topic = topic


class Refusal(Record):
    file: str
    row: int | None = None
    """As a spreadsheet or an editor numbers it."""
    reason: str

    @property
    def place(self) -> str:
        return f"row {self.row}" if self.row else self.file


class Layout(Record):
    """How a table is read. It is remembered for the tool's next table."""

    mapping: dict[str, str] = {}  # noqa: RUF012
    """The column of each field."""
    ignored: tuple[str, ...] = ()
    """Columns that the user has said to leave out."""
    date_order: DayOrder | None = None
    decimal_mark: Mark | None = None
    sheet: str | None = None
    repeats: Repeats | None = None
    """What several rows for one study and finding are, where no column says."""


class Counts(Record):
    """Of results, of which a row of a wide table has one for each finding."""

    added: int = 0
    duplicates: int = 0
    """Already held, or since corrected."""
    corrected: int = 0
    completed: int = 0
    """Duplicates that filled in something which the stored result lacked."""

    @property
    def changed_rows(self) -> bool:
        return bool(self.added or self.corrected or self.completed)

    def summary(self, kind: ImportKind = "results") -> str:
        return (
            f"{count(self.added, kind[:-1])} added, {self.corrected:,} corrected, "
            f"{self.duplicates:,} already held"
        )


class Stored(Counts):
    refused: tuple[Refusal, ...] = ()
    warnings: tuple[str, ...] = ()


class Statuses(Record):
    """Of the results that were read. `flagged` and `no_threshold` are parts of `analysed`."""

    analysed: int = 0
    flagged: int = 0
    no_threshold: int = 0
    failed: int = 0
    indeterminate: int = 0
    no_result: int = 0
    cancelled: int = 0

    def summary(self) -> str:
        others = self.model_dump(exclude={"analysed", "flagged", "no_threshold"})
        words = {"no_result": "with no result", "cancelled": "cancelled or not eligible"}
        rest = [f"{at:,} {words.get(name, name)}" for name, at in others.items() if at]
        parts = [f"{self.flagged:,} flagged"] * (not 0 < self.no_threshold == self.analysed)
        parts += [f"{self.no_threshold:,} awaiting a threshold"] * bool(self.no_threshold)
        return ", ".join([f"{self.analysed:,} analysed ({', '.join(parts)})", *rest])


class PastImport(Counts):
    number: int
    """The `batch` of its rows."""
    kind: ImportKind
    file: str
    sha256: str = ""
    imported_at: str
    refused_rows: int = 0
    undone_at: str | None = None


class Imported(Stored):
    tool: str
    kind: ImportKind
    file: str
    dry_run: bool
    refused_rows: int
    """`refused` lists no more than the first 10,000."""
    skipped: tuple[Refusal, ...] = ()
    statuses: Statuses
    findings: dict[str, float | None]
    """Those of the file, each with its threshold."""
    mapping: dict[str, str]
    unused: tuple[str, ...]
    date_order: DayOrder | None
    decimal_mark: Mark | None
    preview: tuple[dict[str, str], ...] = ()
    """In a dry run, results from all along the file, as they were understood."""

    def headline(self) -> str:
        return f"{self.summary(self.kind)}; {count(self.refused_rows, 'row')} refused."

    def lines(self) -> Iterator[str]:
        verb = "Nothing is stored. Importing" if self.dry_run else "Imported"
        yield f"{verb} {self.file} into '{self.tool}'{' would give' * self.dry_run}:"
        yield f"  {self.headline()}"
        if self.kind == "results":
            yield f"  In the file: {self.statuses.summary()}."
        if self.mapping:
            yield "Columns (change one with --map FIELD=COLUMN)"
            width = max(map(len, self.mapping))
            yield from (f"  {field:<{width}}  {column}" for field, column in self.mapping.items())
        if self.unused:
            yield f"Not used: {', '.join(self.unused)}"
        if self.date_order:
            yield f"Dates are read {self.date_order.replace('_', ' ')}."
        if self.preview:
            yield "Some rows, as understood"
            yield f"  {' | '.join(self.preview[0])}"
            yield from (f"  {' | '.join(row.values())}" for row in self.preview)
        yield from _listed("Refused", self.file, self.refused, self.refused_rows)
        yield from _listed("Skipped", self.file, self.skipped, len(self.skipped))
        yield from (f"Note: {warning}" for warning in self.warnings)


def _listed(
    verb: str, source: str, entries: tuple[Refusal, ...], total: int, most: int = 20
) -> Iterator[str]:
    for entry in entries[:most]:
        file = f" of {entry.file}" if entry.row and entry.file != source else ""
        yield f"{verb} {entry.place}{file}: {entry.reason}"
    if total > most:
        yield f"{verb} {total - most:,} more; see --json."
