"""What each row says of one finding, from its flag, its score and its status together."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar

import numpy as np

from overread.domain.columns import Coded, Columns
from overread.domain.imports import Mark, Question
from overread.domain.record import Floats, Integers
from overread.domain.results import ANALYSED, FAILED, NO_RESULT
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count
from overread.feeds.entries import CANCELLED, FINAL
from overread.feeds.sheet import Sheet
from overread.feeds.words import SILENT, Meaning, flag_meaning
from overread.tables.numbers import DecimalMark, read_numbers, shown_marks
from overread.tables.packed import typed
from overread.tables.parsed import AmbiguousColumn
from overread.tables.table import Column

_MARKS: dict[Mark, DecimalMark] = {"point": ".", "comma": ","}
# These have one reading, and a million of them take a fifth of the time and memory.
_PLAIN_SCORE = re.compile(r"0\.\d+|\d{1,3}(\.\d\d?)?|\d(\.\d+)?e-\d\d|", re.ASCII)
_CELLS_FOR_THE_MARK = 1000
_USES_OF_AN_ANSWER = 10
_CODES_FOR_NO_SCORE = (-1, -9, -99, -999, -9999, 999, 9999)


@dataclass(frozen=True, eq=False)
class Outcomes(Columns):
    status: Integers
    flag: Integers
    stage: Integers
    score: Floats

    BLANKS: ClassVar[dict[str, np.generic]] = {
        "status": np.int8(NO_RESULT),
        "flag": np.int8(UNKNOWN),
        "stage": np.int8(FINAL),
        "score": np.float64("nan"),
    }


def uniform(meaning: Meaning, rows: int) -> Outcomes:
    return Outcomes.build(**{name: np.full(rows, at) for name, at in meaning._asdict().items()})


def read_words(
    sheet: Sheet, column: Column, meaning_of: Callable[[str], Meaning | None], wanted: str
) -> Outcomes:
    coded = Coded.of(column.texts)
    meanings = list(map(meaning_of, coded.values))
    unreadable = np.array([meaning is None for meaning in meanings])
    sheet.refuse_cells(column, np.flatnonzero(unreadable[coded.codes]), wanted)
    status, flag, stage = np.array([at or SILENT for at in meanings], np.int8)[coded.codes].T
    return Outcomes.build(status=status, flag=flag, stage=stage)


def read_outcomes(sheet: Sheet, suffix: str, stated: Outcomes) -> Outcomes:
    """`suffix` is ":FINDING" in a wide table. A failure counts, whichever column tells of it."""
    flags = scores = uniform(SILENT, len(sheet))
    if column := sheet.column(f"flag{suffix}"):
        flags = _flags(sheet, column)
    if column := sheet.column(f"score{suffix}"):
        scores = _scores(sheet, column)
    status = np.where(flags.status == NO_RESULT, scores.status, flags.status)
    status = np.where((status == ANALYSED) & (scores.status != NO_RESULT), scores.status, status)
    flag = np.where(flags.flag == UNKNOWN, scores.flag, flags.flag)
    if (limits := sheet.column("threshold")) and not sheet.column(f"flag{suffix}"):
        limit = _numbers(sheet, limits)
        flag = np.where(np.isnan(scores.score + limit), flag, scores.score >= limit)
    cancelled = (flags.stage == CANCELLED) | (scores.stage == CANCELLED)
    stage = np.where(cancelled, CANCELLED, FINAL)
    return under(stated, Outcomes.build(status=status, flag=flag, stage=stage, score=scores.score))


def under(stated: Outcomes, own: Outcomes) -> Outcomes:
    """A failed study often has a flag or a score of 0, which means nothing."""
    stage = np.where(own.stage == FINAL, stated.stage, own.stage)
    status = np.where(stated.status == ANALYSED, own.status, stated.status)
    status = np.where(stage == CANCELLED, NO_RESULT, status)
    return Outcomes.build(
        status=status,
        flag=np.where(status == ANALYSED, own.flag, UNKNOWN),
        stage=stage,
        score=np.where(status == ANALYSED, own.score, np.nan),
    )


def _flags(sheet: Sheet, column: Column) -> Outcomes:
    texts = Counter(column.texts)
    # A dash is a blank, except beside a plus.
    signs = {"+": Meaning(flag=1), "-": Meaning(flag=0)} if "+" in texts else {}
    has_yes = any((at := flag_meaning(text)) and at.flag == 1 for text in texts)
    # Beside Y, a P is "pending" or "possible".
    if "N" in texts and not has_yes:
        signs["P"] = Meaning(flag=1)
    if "-1" in texts and not has_yes:
        sheet.warnings.append(
            f"-1 under '{column.name}' is read as indeterminate. If it means yes, as in Microsoft "
            "Access, write 1 instead."
        )
    meanings = {text: signs.get(text) or flag_meaning(text) for text in texts}
    _check_both_answers(column, texts, meanings)
    wanted = "a flag, such as yes, no, 1, 0, failed or indeterminate"
    return read_words(sheet, column, meanings.get, wanted)


def _check_both_answers(
    column: Column, uses: Counter[str], meanings: dict[str, Meaning | None]
) -> None:
    """If the word for yes or for no is unknown, the other rows would give 0% or 100%."""
    unknown = max((at for at in uses if not meanings[at]), key=uses.__getitem__, default="")
    answers = {meaning.flag for meaning in meanings.values() if meaning}
    if unknown and uses[unknown] >= _USES_OF_AN_ANSWER and not answers >= {0, 1}:
        raise Question(
            f"{column.title} has '{unknown[:40]}' in {uses[unknown]:,} rows, which is not known to "
            "mean yes or no. Write 1 or 0 for it, or name another column with --map flag=COLUMN."
        )


def _scores(sheet: Sheet, column: Column) -> Outcomes:
    score = _numbers(sheet, column)
    outcomes = Outcomes.build(score=score, status=np.where(np.isnan(score), NO_RESULT, ANALYSED))
    unreadable = []
    for row in np.flatnonzero(np.isnan(score)).tolist():
        text = column.texts[row]
        if (meaning := flag_meaning(text)) is None or text[:1].isdigit():
            unreadable.append(row)
        else:
            outcomes.status[row], outcomes.flag[row], outcomes.stage[row] = meaning
    sheet.refuse_cells(column, unreadable, "a score")
    coded = np.isin(score, _CODES_FOR_NO_SCORE)
    rest = score[~coded & ~np.isnan(score)]
    if coded.any() and len(rest) and rest.min() >= 0 and rest.max() <= 100:
        outcomes.status[coded] = FAILED
        sheet.warnings.append(
            f"{column.title} has {count(int(coded.sum()), 'value')} such as "
            f"{column.quote(int(coded.argmax()))}, outside its scale. They count as failed."
        )
    return outcomes


def _numbers(sheet: Sheet, column: Column) -> Floats:
    are_plain = all(map(_PLAIN_SCORE.fullmatch, column.texts))
    cells = list(islice(typed(column.texts), _CELLS_FOR_THE_MARK if are_plain else None))
    given, shown = sheet.layout.decimal_mark, shown_marks(looked_at := replace(column, texts=cells))
    seen = [name for name, mark in _MARKS.items() if mark in shown]
    if len(seen) == 1 and not given:
        sheet.settle(decimal_mark=seen[0])
    if are_plain:
        return np.fromiter((float(text or "nan") for text in column.texts), float, len(sheet))
    # The cells that show their own mark need no help, and the rest go by the table's.
    for mark in (None, given or sheet.remembered.decimal_mark):
        try:
            return np.array(read_numbers(looked_at, _MARKS[mark] if mark else None).values, float)
        except AmbiguousColumn as doubt:
            fault = str(doubt).partition(" Write its")[0]
    raise Question(f"{fault} Say which, with --decimal-mark point or comma.", "decimal_mark")
