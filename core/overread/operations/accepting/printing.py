"""An acceptance test as a person reads it in a terminal."""

from collections.abc import Iterator
from pathlib import Path

from overread.domain import acceptance_tables as tables
from overread.domain.acceptance import Acceptance
from overread.domain.acceptance_wording import heading, labels_text
from overread.domain.sections import section_lines
from overread.domain.signature import Signer

_REFUSALS_LISTED = 10


class AcceptanceFinished(Acceptance):
    report: Path | None = None
    signer: Signer | None = None

    def lines(self) -> Iterator[str]:
        yield f"{self}. {self.headline}."
        yield self.summary
        yield self.criteria_origin.text
        yield f"Labels: {labels_text(self)}."
        yield f"Flagged by: {self.decision_rule}."
        yield from section_lines(tables.criteria(self))
        label, *others = self.findings
        if others:
            yield from section_lines(tables.overview(self))
            yield "--report and --json add each finding's daily figures, subgroups and case flow."
        else:
            for make in (tables.figures, tables.daily, tables.flow, tables.subgroups):
                yield from section_lines(make(self, label))
        for label in self.findings:
            if section := tables.comparison(self, label):
                yield from section_lines(section, f"{heading(label)}. " * bool(others))
        yield ""
        for row in self.refused[:_REFUSALS_LISTED]:
            yield f"Refused, line {row.line}: {row.reason}"
        if more := self.refused[_REFUSALS_LISTED:]:
            yield f"--json lists {len(more):,} more refused rows."
        yield from (f"Note: {note}" for note in (*self.warnings, *self.notes))
        yield f"Run: {self.run}"
        if self.report:
            yield f"Report: {self.report}"
