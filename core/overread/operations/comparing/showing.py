"""A stored comparison, for the terminal and the window."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from overread.domain import comparison_tables as tables
from overread.domain.comparison import Comparison
from overread.domain.comparison_wording import studies_text, verdict_rule
from overread.domain.record import Record
from overread.domain.sections import section_lines
from overread.domain.signature import Signer
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation

_SUMMARY_PATHS = ("run", "created_at", "a.title", "b.title", "data.name")


class ComparisonFinished(Comparison):
    report: Path | None = None
    signer: Signer | None = None

    def lines(self) -> Iterator[str]:
        yield f"{self.headline}.\n{self.summary}\n{studies_text(self)}."
        yield from section_lines(tables.contenders(self))
        label, *others = self.labels
        if others:
            yield from section_lines(tables.overview(self))
            yield "--report and --json add each finding's shifts and breaking points."
        else:
            yield from section_lines(tables.unchanged(self, label))
            yield from section_lines(tables.under_shift(self, label, only_differences=True))
            yield from section_lines(tables.breaking_points(self, label))
        yield ""
        if self.verdict != "unlabelled":
            yield verdict_rule(self)
        yield from (f"Note: {note}" for note in self.notes)
        yield f"Run: {self.run}"
        if self.report:
            yield f"Report: {self.report}"


class ShowComparison(Request):
    run: Annotated[str, Argument("RUN", positional=True)]


class ComparisonSummary(Record):
    run: str
    created_at: str
    a: str
    b: str
    data: str


@operation("show-comparison")
def show_comparison(context: Context, request: ShowComparison) -> ComparisonFinished:
    """Show a finished comparison of two models again."""
    stored = context.workspace.runs.result(request.run, "compare-models", Comparison)
    return ComparisonFinished(**dict(stored))


@operation("list comparisons")
def list_comparisons(context: Context, request: Request) -> list[ComparisonSummary]:
    """The stored comparisons of two models, newest first."""
    return [
        ComparisonSummary(**dict(zip(ComparisonSummary.model_fields, row, strict=True)))
        for row in context.workspace.runs.fields("compare-models", *_SUMMARY_PATHS)
    ]
