"""Answers to a review queue: one at a time, or by a worksheet."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.acceptance import RefusedLabel
from overread.domain.decline_wording import queue_text
from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.results import Results
from overread.domain.review import ANSWER_VALUES, Answer, Item, Queue, QueueSummary
from overread.domain.runs import now
from overread.domain.wording import count
from overread.operations.declining.labelling import refusal_lines
from overread.operations.declining.reviewing import ShowReview, find_queue
from overread.operations.fields import Argument, ToolName, UserPath
from overread.operations.monitoring.alerts import Person, person
from overread.operations.operation import Context, Request, operation
from overread.store.files import check_destination, write_whole
from overread.store.tool_files import ToolFile


class AnswerItem(Request):
    item: Annotated[str, Argument("ITEM", positional=True)] = Field(description="such as R1-007")
    answer: Annotated[Answer, Argument(positional=True)]
    tool: ToolName
    by: Person = None


class ExportWorksheet(ShowReview):
    out: Annotated[UserPath, Argument("X.csv")]


class ImportWorksheet(Request):
    file: Annotated[UserPath, Argument("WORKSHEET", positional=True)]
    tool: ToolName
    by: Person = None
    sheet: Annotated[str | None, Argument("NAME")] = Field(None, description="a workbook's sheet")


class Answered(Record):
    added: int
    replaced: int
    """Earlier answers that said something else."""
    duplicates: int
    labels_replaced: int
    """Stored labels, from anywhere, that said something else."""
    queues: tuple[QueueSummary, ...]
    refused: tuple[RefusedLabel, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        others = {
            "earlier answers changed": self.replaced,
            "already held": self.duplicates,
            "stored labels replaced": self.labels_replaced,
            "rows refused": len(self.refused),
        }
        rest = "".join(f"; {what}: {number:,}" for what, number in others.items() if number)
        return f"Stored {count(self.added + self.replaced, 'answer')}{rest}."

    def lines(self) -> Iterator[str]:
        yield self.text
        yield from refusal_lines(self.refused)
        yield from (f"Note: {warning}" for warning in self.warnings)
        yield from map(queue_text, self.queues)


class WorksheetWritten(Record):
    queue: str
    studies: int
    out: Path

    def lines(self) -> Iterator[str]:
        yield f"Wrote {count(self.studies, 'study')} to {self.out}. It holds accession numbers."
        yield "Answer present, absent or uncertain, and read it back with `overread review import`."


@operation("review answer", recorded=True)
def answer_item(context: Context, request: AnswerItem) -> Answered:
    """Say whether one study of a review queue has the finding."""
    name, _, place = request.item.upper().partition("-")
    item, by = f"{name}-{place.zfill(3)}", person(request.by)
    with context.workspace.tool_files.changing(request.tool) as file:
        queues = file.records("review", Queue)
        if not any(at.item == item for queue in queues for at in queue.items):
            raise InputError(
                f"No queue of '{request.tool}' has that item. Give its code, such as R1-007, as "
                "`overread review show` lists it."
            )
        return _store(file, queues, {item: (request.answer, by)})


@operation("review export", in_history=True)
def export_worksheet(context: Context, request: ExportWorksheet) -> WorksheetWritten:
    """Write a queue as a worksheet for readers, without the tool's answers."""
    from overread.tables.worksheet import worksheet

    check_destination(request.out, ".csv")
    with context.workspace.tool_files.reading(request.tool) as file:
        queue = find_queue(file, request.queue)
    if request.out.exists():
        raise InputError(f"{request.out} exists, and may hold answers. Give another name.")
    write_whole(request.out, worksheet(queue))
    return WorksheetWritten(queue=queue.id, studies=len(queue.items), out=request.out)


@operation("review import", recorded=True)
def import_worksheet(context: Context, request: ImportWorksheet) -> Answered:
    """Read back a worksheet that is filled in, wholly or in part."""
    from overread.tables.worksheet import read_worksheet

    files = context.workspace.tool_files
    with files.reading(request.tool) as file:
        queues = file.records("review", Queue)
    filled = read_worksheet(request.file, queues, request.sheet)
    answers = {at: (said, by or person(request.by)) for at, (said, by) in filled.answers.items()}
    with files.changing(request.tool) as file:
        answered = _store(file, file.records("review", Queue), answers)
    return answered.model_copy(update={"refused": filled.refused, "warnings": filled.warnings})


def _store(
    file: ToolFile, queues: list[Queue], answers: Mapping[str, tuple[Answer, str]]
) -> Answered:
    from overread.decline.labels import Judged
    from overread.operations.declining.label_store import merge_labels

    earlier, summaries, labels_replaced = [], [], 0
    for queue in queues:
        if not (asked := [item for item in queue.items if item.item in answers]):
            continue
        changed = {
            at.item: _answered(at, *answers[at.item])
            for at in asked
            if at.answer != answers[at.item][0]
        }
        earlier += [at.answer for at in asked if at.item in changed]
        items = tuple(changed.get(at.item, at) for at in queue.items)
        queue = queue.model_copy(update={"items": items})
        summaries.append(queue.summary())
        if changed:
            file.put("review", queue, key=queue.id)
            studies = {
                "accession": [at.accession for at in changed.values()],
                "finding": [queue.finding] * len(changed),
            }
            later = Judged.build(
                **studies,
                value=[ANSWER_VALUES[answers[at][0]] for at in changed],
                source=[queue.id] * len(changed),
                drawn=[True] * len(changed),
            )
            labels_replaced += merge_labels(file, later, Results.build(**studies))[1].replaced
    return Answered(
        added=earlier.count(None),
        replaced=len(earlier) - earlier.count(None),
        duplicates=len(answers) - len(earlier),
        labels_replaced=labels_replaced,
        queues=tuple(summaries),
    )


def _answered(item: Item, answer: Answer, by: str) -> Item:
    return item.model_copy(update={"answer": answer, "by": by, "at": now()})
