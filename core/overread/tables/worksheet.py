"""A review queue as a table for readers to fill in, and the filled table read back."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from overread.domain.acceptance import RefusedLabel
from overread.domain.errors import InputError
from overread.domain.review import ANSWER_VALUES, Answer, Item, Queue
from overread.tables.cells import cell_tidier, is_error
from overread.tables.reader import read_table
from overread.tables.vocabulary import is_missing, yes_or_no
from overread_models.card import name_key

_COLUMNS = ("item", "accession", "study_date", "finding", "answer", "reader")
# Text that no spreadsheet takes for a number, a date, a truth value or a formula.
_SAFE = re.compile(
    r"(?!(true|false)$|(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\W*\d)"
    r"[^\W\d_]",
    re.IGNORECASE,
)
_ANSWERS = {value: answer for answer, value in ANSWER_VALUES.items()}
_SHORT: dict[str, Answer] = {"p": "present", "a": "absent", "u": "uncertain", "?": "uncertain"}


@dataclass(frozen=True)
class Filled:
    answers: dict[str, tuple[Answer, str]]
    """By item, with its reader if the row names one."""
    refused: tuple[RefusedLabel, ...]
    warnings: tuple[str, ...]


def worksheet(queue: Queue) -> bytes:
    """It holds nothing of what the tool said."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for item in queue.items:
        accession, finding, reader = map(_guarded, (item.accession, queue.finding, item.by or ""))
        writer.writerow((item.item, accession, item.study_date, finding, item.answer, reader))
    return text.getvalue().encode("utf-8-sig")


def read_worksheet(path: Path, queues: list[Queue], sheet: str | None) -> Filled:
    table = read_table(path, lambda name: name_key(name) == "item", "the column 'item'", sheet)
    cells = {name_key(name): texts for name, texts in table.cells.items()}
    if lacking := [name for name in ("accession", "finding", "answer") if name not in cells]:
        raise InputError(
            f"{table.name} has no column '{lacking[0]}'. Keep the worksheet's columns as exported."
        )
    items = {item.item: (item, queue) for queue in queues for item in queue.items}
    tidy = cell_tidier(table.name)

    def fault(row: int, item: Item, queue: Queue) -> str | None:
        if cells["accession"][row] not in (item.accession, tidy(_guarded(item.accession))):
            return (
                "The accession is not that of its item. A spreadsheet may have changed it, or "
                "sorted one column alone. Copy the answer to a new worksheet."
            )
        if name_key(cells["finding"][row]) != name_key(queue.finding):
            return "The finding is not that of its queue. Check which tool the worksheet is for."
        return None

    read: dict[str, list[tuple[int, Answer, str]]] = {}
    refused = {}
    for row, (line, text) in enumerate(zip(table.lines, cells["answer"], strict=True)):
        if is_missing(text) and text != "?" and not is_error(text):
            continue
        name, answer = cells["item"][row].upper(), _answer(text)
        if name not in items:
            refused[line] = "The item is in none of this tool's queues."
        elif reason := fault(row, *items[name]):
            refused[line] = reason
        elif answer is None:
            refused[line] = "The answer is not understood. Write present, absent or uncertain."
        else:
            reader = cells["reader"][row] if "reader" in cells else ""
            read.setdefault(name, []).append((line, answer, reader))
    answers = {}
    for name, rows in read.items():
        if len({answer for _, answer, _ in rows}) == 1:
            answers[name] = rows[0][1:]
        else:
            refused |= {
                at[0]: "Another row answers this item differently. Keep one." for at in rows
            }
    reasons = tuple(RefusedLabel(line=line, reason=refused[line]) for line in sorted(refused))
    if not answers:
        why = f"Line {reasons[0].line}: {reasons[0].reason}" if reasons else "Fill in 'answer'."
        raise InputError(f"{table.name} holds no answer that can be used. {why}")
    return Filled(answers, reasons, table.warnings)


def _guarded(text: str) -> str:
    # Where the separator is a semicolon or a tab, what follows one would start a cell.
    text = re.sub(r"(?<=[;\t\r\n])(?=[\s\"]*[=+@-])", "'", text)
    return text if not text or _SAFE.match(text) else f"'{text}"


def _answer(text: str) -> Answer | None:
    if text.lower() in _SHORT:
        return _SHORT[text.lower()]
    value = None if is_error(text) else yes_or_no(text)
    return None if value is None else _ANSWERS[value]
