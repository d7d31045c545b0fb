"""What the window asks for, to confirm a mapping and to show what a tool holds."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from overread.domain.errors import InputError
from overread.domain.imports import Imported, PastImport, Question, Statuses, Topic
from overread.domain.inventory import Tool
from overread.domain.results import UNDATED
from overread.feeds import remarks
from overread.feeds.entries import CANCELLED
from overread.feeds.mapping import Guess
from overread.operations.fields import UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.results import ledger
from overread.operations.results.history import ShowHistory
from overread.operations.results.importing import run_import
from overread.operations.results.requests import ImportExams, ImportResults
from overread.operations.results.sources import chosen_sheet, files_to_import, recall
from overread.tables.header import is_word
from overread.tables.reader import NoTable, read_table, sheet_titles

_EXAMPLES = 3
_ROWS_FOR_EXAMPLES = 500


class PreviewImport(Request):
    request: ImportResults | ImportExams
    others: tuple[UserPath, ...] = ()
    """Files that were chosen along with that of the request."""


@dataclass
class Preview:
    """As much as could be learnt, even of a file that cannot be imported as it stands."""

    files: list[Path] = field(default_factory=list)
    """To import in turn, oldest first. The rest of the preview is of the first."""
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    examples: dict[str, list[str]] = field(default_factory=dict)
    """By column. Messages have none."""
    mapping: dict[str, str] = field(default_factory=dict)
    outcome: Imported | None = None
    problem: str = ""
    topic: Topic | None = None

    def see(self, guess: Guess) -> None:
        self.mapping = guess.mapping
        self.examples = {
            column: list(dict.fromkeys(filter(None, texts[:_ROWS_FOR_EXAMPLES])))[:_EXAMPLES]
            for column, texts in guess.table.cells.items()
        }


@dataclass(frozen=True)
class FeedState:
    tool: Tool
    studies: int
    statuses: Statuses
    undated: int
    exams: int
    exam_days: tuple[int, int] | None
    notes: list[str]
    imports: list[PastImport]
    """Newest first."""


@operation("preview import")
def preview_import(context: Context, request: PreviewImport) -> Preview:
    preview = Preview(files=files_to_import([request.request.file, *request.others]))
    asked = request.request.model_copy(update={"dry_run": True, "file": preview.files[0]})
    # Whatever is wrong with the file, reading it says so too.
    with suppress(InputError):
        preview.sheets = sheet_titles(asked.file)
        preview.sheet = chosen_sheet(asked.file, asked.sheet, recall(context, asked))
    try:
        preview.outcome = run_import(context, asked, preview.see)
    except NoTable as error:
        preview.problem = str(error)
        with suppress(InputError):
            # Its columns are shown all the same, so that the user can point to the right one.
            preview.see(Guess(read_table(asked.file, is_word, "", preview.sheet)))
            preview.problem = "Choose the column of accession numbers under “Read as”."
            preview.topic = "mapping"
    except InputError as error:
        preview.problem = str(error)
        preview.topic = error.topic if isinstance(error, Question) else None
    return preview


@operation("show feed")
def show_feed(context: Context, request: ShowHistory) -> FeedState:
    with context.workspace.tool_files.reading(request.tool) as file:
        tool, entries = file.tool(), ledger.past_imports(file)
        results, exams = ledger.read_entries(file, "results").standing(), file.exams().standing()
    results = results.with_thresholds(tool.profile.thresholds)
    counted, days = results[results.stage != CANCELLED], exams.day[exams.day != UNDATED]
    positives_only = tool.profile.positives_only
    return FeedState(
        tool,
        studies=int(np.count_nonzero(np.bincount(counted.accession.codes))),
        statuses=remarks.statuses(results),
        undated=int((counted.day == UNDATED).sum()),
        exams=len(exams),
        exam_days=(int(days.min()), int(days.max())) if len(days) else None,
        notes=list(remarks.denominator_notes(counted, exams, positives_only=positives_only)),
        imports=[entry.public() for entry in reversed(entries)],
    )
