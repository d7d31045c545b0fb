"""Whether a row was eligible, analysed or corrected, from all of the columns that tell of it."""

from functools import partial

import numpy as np

from overread.domain.results import ANALYSED, FAILED, INDETERMINATE, NO_RESULT
from overread.feeds.entries import CANCELLED, CORRECTED, FINAL
from overread.feeds.outcomes import Outcomes, read_words, uniform
from overread.feeds.sheet import Sheet
from overread.feeds.words import Meaning, error_meaning, status_meaning
from overread.tables.vocabulary import is_missing, yes_or_no

MARKS = {
    "indeterminate": (1, Meaning(INDETERMINATE)),
    "analysed": (0, Meaning(FAILED)),
    "corrected": (1, Meaning(stage=CORRECTED)),
    "eligible": (0, Meaning(NO_RESULT, stage=CANCELLED)),
}
"""Columns of yes and no: the answer that is out of the ordinary, and what it means."""
_A_STATUS = "a status, such as final, corrected, failed, indeterminate or cancelled"


def read_standing(sheet: Sheet) -> Outcomes:
    stated = uniform(Meaning(), len(sheet))
    if column := sheet.column("status"):
        stated = read_words(sheet, column, partial(status_meaning, column=column.name), _A_STATUS)
    stated = with_marks(sheet, stated)
    if column := sheet.column("error"):
        stated = _overruled(stated, read_words(sheet, column, error_meaning, "an error"))
    return stated


def with_marks(sheet: Sheet, stated: Outcomes) -> Outcomes:
    for name in MARKS:
        if column := sheet.column(name):
            marks = read_words(sheet, column, partial(_mark_meaning, name), "yes or no")
            stated = _overruled(stated, marks)
    return stated


def _mark_meaning(name: str, text: str) -> Meaning | None:
    unusual, meaning = MARKS[name]
    if (answer := yes_or_no(text)) == unusual:
        return meaning
    return Meaning() if answer == 1 - unusual or is_missing(text) else None


def _overruled(stated: Outcomes, marks: Outcomes) -> Outcomes:
    keeps_stage = (marks.stage == FINAL) | (stated.stage == CANCELLED)
    keeps_status = (marks.status == ANALYSED) | (stated.status == FAILED)
    keeps_status |= stated.status == NO_RESULT
    stage = np.where(keeps_stage, stated.stage, marks.stage)
    status = np.where(keeps_status, stated.status, marks.status)
    return Outcomes.build(status=np.where(stage == CANCELLED, NO_RESULT, status), stage=stage)
