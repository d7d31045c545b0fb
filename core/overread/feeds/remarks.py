"""What the user should know after an import."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from overread.domain.imports import ImportKind, Statuses
from overread.domain.results import ANALYSED, FAILED, INDETERMINATE, STATUS_WORDS, UNDATED, Results
from overread.domain.wording import count
from overread.feeds.comparing import stated
from overread.feeds.entries import CANCELLED, Entries
from overread.feeds.merging import Merged

_FEWEST_TO_JUDGE = 3
_PREVIEWED = 8
_SHOWN = ("version", "scanner", "site", "patient_id", "patient_class", "sex", "age")


def statuses(rows: Entries) -> Statuses:
    return Statuses(
        analysed=int((rows.status == ANALYSED).sum()),
        flagged=int((rows.flag == 1).sum()),
        no_threshold=int(((rows.status == ANALYSED) & ~rows.decided).sum()),
        failed=int((rows.status == FAILED).sum()),
        indeterminate=int((rows.status == INDETERMINATE).sum()),
        no_result=int(rows.is_silent.sum()),
        cancelled=int((rows.stage == CANCELLED).sum()),
    )


def merge_notes(merged: Merged) -> Iterator[str]:
    if merged.reflagged:
        yield (
            f"The new threshold changes the flag of {count(merged.reflagged, 'stored result')}, "
            "counted as corrected. Results that are not in this file keep their flags."
        )
    if merged.outdated:
        yield (
            f"Not applied, because a later or corrected result is stored: "
            f"{count(merged.outdated, 'result')}. To go back to them, undo the later import."
        )
    if merged.repeated:
        yield (
            f"The file gives {count(merged.repeated, 'result')} again with other values, and the "
            "later row stands. If its rows are images or lesions, undo this import and add "
            "--repeats parts."
        )
    if merged.redated:
        yield (
            f"Corrections moved {count(merged.redated, 'result')} to another date. If accession "
            "numbers are used twice, undo this import and map a column that is unique."
        )


def feed_notes(rows: Entries, kind: ImportKind, *, has_exams: bool) -> Iterator[str]:
    if len(rows) and (rows.day == UNDATED).all() and not (kind == "results" and has_exams):
        yield (
            "These results have no dates, so they can be used for acceptance but cannot be charted."
            if kind == "results"
            else "These exams have no dates, so they cannot be charted."
        )
    if future := int((rows.day > date.today().toordinal() + 1).sum()):
        yield f"Dated in the future: {count(future, kind[:-1])}. Check the order of day and month."
    if kind == "results" and (silent := int(rows.is_silent.sum())):
        yield f"Blank, and so not counted as negative: {count(silent, 'result')}."


def denominator_notes(results: Results, exams: Results, *, positives_only: bool) -> Iterator[str]:
    stands = results.replaced_by == 0
    if not positives_only and looks_positives_only(results):
        yield (
            "Every study is flagged, so this feed seems to send only positives, and its flag rate "
            "would read too high. Add a list of all eligible exams with `overread results exams "
            "FILE --positives-only`."
        )
    if len(exams) and (lacking := not_listed(results, exams)):
        outcome = (
            "On days that the list lacks, they are left out of the rate."
            if positives_only
            else "They still count."
        )
        yield f"The exam list lacks {lacking:,} of {count(int(stands.sum()), 'result')}. {outcome}"


def looks_positives_only(results: Results) -> bool:
    decided = results.decided & (results.replaced_by == 0)
    studies, flagged = (
        np.count_nonzero(np.bincount(results.accession.codes[rows]))
        for rows in (decided, decided & (results.flag == 1))
    )
    return bool(studies == flagged >= _FEWEST_TO_JUDGE)


def not_listed(results: Results, exams: Results) -> int:
    listed = np.zeros(len(exams.accession.values) + 1, bool)
    listed[exams.accession.codes[exams.replaced_by == 0]] = True
    lacking = ~listed[results.accession.codes_in(exams.accession)]
    return int((lacking & (results.replaced_by == 0)).sum())


def preview(rows: Entries, kind: ImportKind) -> tuple[dict[str, str], ...]:
    """In words, with the month by name, so that a misreading shows."""
    shown = [name for name in _SHOWN if stated(rows, name).any()]
    step = max(len(rows) // _PREVIEWED, 1)
    # A step that the number of findings divides would show only the first of them.
    step -= step > 1 and step % max(len(rows.finding.values), 1) == 0
    return tuple(_row(rows, row, kind, shown) for row in range(0, len(rows), step)[:_PREVIEWED])


def _row(rows: Entries, row: int, kind: ImportKind, shown: list[str]) -> dict[str, str]:
    day = date.fromordinal(rows.day[row]) if rows.day[row] != UNDATED else None
    cells = {
        "accession": rows.accession.at(row),
        "study_date": f"{day.day} {day:%b %Y}" if day else "",
    }
    if kind == "results":
        words = {1: "flagged", 0: "not flagged"}
        unflagged = STATUS_WORDS[rows.status[row]].replace("analysed", "no threshold")
        cells["finding"] = rows.finding.at(row)
        cells["flag"] = words.get(int(rows.flag[row]), unflagged)
        if rows.stage[row] == CANCELLED:
            cells["flag"] = "cancelled"
        shown = ["score"] * bool(np.isfinite(rows.score).any()) + shown
    for name in shown:
        column = getattr(rows, name)
        is_number = isinstance(column, np.ndarray)
        cells[name] = f"{column[row]:.4g}".replace("nan", "") if is_number else column.at(row)
    return cells
