"""Storing labels as they arrive."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from overread.domain.acceptance import RefusedLabel
from overread.domain.decline import ChosenBy, LabelCount
from overread.domain.decline_wording import finding_title, labels_text
from overread.domain.record import Record
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count
from overread.operations.fields import Argument, ToolName, UserPath
from overread.operations.operation import Context, Request, operation

_REFUSALS_LISTED = 20


class LabelOptions(Request):
    tool: ToolName
    chosen_by: ChosenBy | None = Field(
        None,
        description="how the table's studies were chosen: 'flag' if all, at random or by the "
        "tool's flag; 'truth' if because the answer was known, as in a case-control set",
    )
    sheet: Annotated[str | None, Argument("NAME")] = Field(None, description="a workbook's sheet")
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="the column that holds the labels, where that is not clear"
    )


class AddLabels(LabelOptions):
    table: Annotated[UserPath, Argument("TABLE", positional=True)]


class ListLabels(Request):
    tool: ToolName


class HeldLabels(Record):
    tool: str
    labels: tuple[LabelCount, ...]

    def lines(self) -> Iterator[str]:
        for at in self.labels:
            yield f"{finding_title(at.finding)}: {labels_text((at,))}"
        if not self.labels:
            yield "No labels yet. Add some with `overread labels add` or `overread review draw`."


class LabelsAdded(HeldLabels):
    added: int
    replaced: int
    """Earlier labels that said something else."""
    duplicates: int
    refused: tuple[RefusedLabel, ...]
    warnings: tuple[str, ...]

    @property
    def text(self) -> str:
        return (
            f"Added {count(self.added, 'label')}; {self.replaced:,} replaced a different earlier "
            f"one, {self.duplicates:,} already held, {count(len(self.refused), 'row')} refused."
        )

    def lines(self) -> Iterator[str]:
        yield self.text
        yield from refusal_lines(self.refused)
        yield from (f"Note: {warning}" for warning in self.warnings)
        yield from super().lines()


def refusal_lines(refused: tuple[RefusedLabel, ...], most: int = _REFUSALS_LISTED) -> Iterator[str]:
    yield from (f"Refused line {at.line}: {at.reason}" for at in refused[:most])
    if refused[most:]:
        yield f"Refused {len(refused) - most:,} more."


@operation("labels add", recorded=True)
def add_labels(context: Context, request: AddLabels) -> LabelsAdded:
    """Store the truth about some of a tool's studies. Later labels replace earlier ones."""
    from overread.decline.labels import Judged, count_labels, rows_in
    from overread.metrics.weighted_sample import CHOICES
    from overread.operations.declining.label_store import (
        known_studies,
        merge_labels,
        read_labels,
        stored_labels,
    )

    files = context.workspace.tool_files
    with files.reading(request.tool) as file:
        tool, results = file.tool(), known_studies(file)
    context.job.report("Reading the labels")
    read = read_labels(request.table, tool, results, request.sheet, request.label_column)
    later = Judged.build(
        **read.labels.columns(), chosen_by=np.full(len(read.labels), CHOICES[request.chosen_by])
    )
    with files.changing(request.tool) as file:
        stored = stored_labels(file).spelt_as(results)
        was_definite = np.append(stored.value, UNKNOWN)[rows_in(later, stored)] != UNKNOWN
        kept = was_definite & read.says_nothing()
        merged, changes = merge_labels(file, later[~kept], results)
    warnings = list(read.warnings)
    if kept.any():
        warnings.append(
            f"Kept {count(kept.sum(), 'earlier label')} where this table has NA or the like. To "
            'withdraw a label, write "uncertain".'
        )
    if doubted := (was_definite & ~kept & (later.value == UNKNOWN)).sum():
        warnings.append(f"This table makes {count(doubted, 'definite label')} uncertain.")
    if (rows_in(later, results) < 0).all():
        warnings.append(
            "None of these studies has a result yet. The labels wait for them; if the results are "
            "already in, check that the table belongs to this tool and names studies as it does."
        )
    return LabelsAdded(
        tool=tool.name,
        labels=count_labels(merged, results),
        added=changes.added,
        replaced=changes.replaced,
        duplicates=changes.duplicates,
        refused=read.refused,
        warnings=tuple(warnings),
    )


@operation("labels list")
def list_labels(context: Context, request: ListLabels) -> HeldLabels:
    """Count the labels that are stored for a tool."""
    from overread.decline.labels import count_labels
    from overread.operations.declining.label_store import known_studies, stored_labels

    with context.workspace.tool_files.reading(request.tool) as file:
        if not len(labels := stored_labels(file)):
            return HeldLabels(tool=request.tool, labels=())
        results = known_studies(file)
    return HeldLabels(tool=request.tool, labels=count_labels(labels.spelt_as(results), results))
