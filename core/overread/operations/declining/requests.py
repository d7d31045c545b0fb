"""What a test for decline is asked, and how its answer is printed."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated

from pydantic import Field

from overread.domain import decline_wording as words
from overread.domain import wording
from overread.domain.date_range import DateRange
from overread.domain.decline import Decline, Span
from overread.operations.declining.labelling import LabelOptions
from overread.operations.fields import Argument, Period, UserPath

Version = Annotated[str | None, Argument("VERSION")]


class CheckDecline(LabelOptions):
    labels: Annotated[UserPath | None, Argument("TABLE")] = Field(
        None, description="first store these labels, as `labels add` does"
    )
    finding: str | None = Field(None, description="only this finding (default: all with labels)")
    reference: Period = Field(
        None, description="default: all before --current, or the earlier of the labelled studies"
    )
    current: Period = Field(
        None, description="default: all after --reference, or the later of the labelled studies"
    )
    reference_version: Version = Field(None, description="compare this version's results...")
    current_version: Version = Field(None, description="...with this one's")


class DeclineChecked(Decline):
    def lines(self) -> Iterator[str]:
        if self.caution:
            yield f"Caution: {self.caution}\n"
        yield f"{self.headline}.\n{self.summary}\n{words.sets_text(self)}"
        for finding, rows in groupby(self.results, lambda row: row.finding):
            yield f"\n{words.finding_title(finding)}"
            for row in rows:
                yield f"  {words.METRIC_TITLES[row.metric]}: {words.verdict_text(row)}"
                yield f"    reference {words.figure_text(row.reference, row.metric)}"
                yield f"    current   {words.figure_text(row.current, row.metric)}"
                if row.difference.value is not None:
                    yield f"    change    {wording.change(row.difference, row.metric)}"
        yield ""
        yield from (f"Note: {note}" for note in (*self.notes, words.method_text(self)))
        yield from (f"Alert: {alert}" for alert in self.alerts)
        yield f"Run: {self.run}"


def read_span(text: str | None) -> Span | None:
    if text is None:
        return None
    period, whole = DateRange.read(text), DateRange()
    return Span(
        first=None if period.first == whole.first else period.first,
        last=None if period.last == whole.last else period.last,
    )
