"""The scores that a model's author got, read from a table and matched to images."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from overread.domain.cases import ImageFacts
from overread.domain.errors import InputError
from overread.domain.record import Floats
from overread.domain.wording import count, join
from overread.tables.join import join_table, read_label_table
from overread.tables.numbers import read_numbers
from overread.tables.table import Table
from overread_models.card import ModelCard, name_key

_SCORE = "p|prob|probs|proba|probability|score|scores|pred|predicted|prediction|output|logit|logits"
_MOST_DECIMALS = 6


@dataclass(frozen=True)
class AuthorScores:
    files: list[list[str]]
    """For each row, its images: several if it names a study."""
    labels: list[int]
    """The positions on the card of the labels that the table scores."""
    values: Floats
    """Rows x those labels, from 0 to 1."""
    rounding: float
    """The most by which writing a score down has moved it."""
    by_name: bool
    """Each column names its label."""
    notes: tuple[str, ...]


def read_author_scores(
    path: Path, card: ModelCard, images: Mapping[str, ImageFacts]
) -> AuthorScores:
    table = read_label_table(path)
    columns, notes = _columns(table, card)
    joined = join_table(table, images)
    values = np.array([_numbers(table, column) for column in columns.values()]).T
    by_row = defaultdict(list)
    for file, rows in joined.rows.items():
        if not all(np.array_equal(values[at], values[rows[0]], equal_nan=True) for at in rows):
            raise InputError(
                f"Lines {table.lines[rows[0]]} and {table.lines[rows[-1]]} of {table.name} are "
                f"both for {file}, and their scores differ. Keep one row for each image."
            )
        by_row[rows[0]].append(file)
    rows = [at for at in sorted(by_row) if not np.isnan(values[at]).any()]
    if not rows:
        raise InputError(f"No row of {table.name} that matches an image has all its scores.")
    if blank := len(by_row) - len(rows):
        notes.append(f"A score is blank in {count(blank, 'row')} of {table.name}, left out.")
    if joined.unmatched:
        notes.append(f"{count(len(joined.unmatched), 'row')} of {table.name} matched no image.")
    if unscored := [name for name in card.findings if card.labels.index(name) not in columns]:
        notes.append(f"{table.name} has no scores for {join(unscored)}.")
    scores = _as_scores(values[rows], table, columns, card, notes)
    files = [by_row[at] for at in rows]
    by_name = all(name_key(card.labels[at]) in name_key(name) for at, name in columns.items())
    said = (*table.warnings, *notes)
    return AuthorScores(files, list(columns), scores, _rounding(scores), by_name, said)


def _columns(table: Table, card: ModelCard) -> tuple[dict[int, str], list[str]]:
    """By the label's position. Beside prob_pneumonia, a column pneumonia holds the truth."""
    keys = dict(enumerate(map(re.escape, map(name_key, card.labels))))
    marked = rf"(?:{_SCORE})+(?:of)?{{0}}|{{0}}(?:{_SCORE})+"
    if found := _matching(table, {at: marked.format(key) for at, key in keys.items()}):
        return found, []
    named = _matching(table, keys)
    if named and not all(_is_truth(table, column) for column in named.values()):
        return named, []
    if card.task == "binary":
        finding = card.findings[0]
        lone = rf"(?:y|model|ai|reference|ref|expected|author)?(?:{_SCORE})+"
        if found := _matching(table, {card.labels.index(finding): lone}):
            return found, [f"The column {join(list(found.values()))} is taken to score {finding}."]
    numbered = _matching(table, {at: rf"(?:{_SCORE})+(?:class)?{at}" for at in keys})
    if len(numbered) == len(keys):
        return numbered, ["The columns are numbered, so they cannot check the order of the labels."]
    if named:
        return named, []
    raise InputError(
        f"{table.name} has no column of scores for {join(list(card.findings[:6]))}. It has: "
        f"{', '.join(table.columns[:12])}. Name each column of scores after its label on the card."
    )


def _matching(table: Table, patterns: dict[int, str]) -> dict[int, str]:
    found = {}
    for at, pattern in patterns.items():
        fitting = [column for column in table.columns if re.fullmatch(pattern, name_key(column))]
        if fitting[1:]:
            fitting = [column for column in fitting if not _is_truth(table, column)] or fitting
        if fitting[1:]:
            raise InputError(
                f"The columns {join(fitting)} of {table.name} could each hold the same scores. "
                "Keep one."
            )
        if fitting:
            found[at] = fitting[0]
    return found


def _is_truth(table: Table, column: str) -> bool:
    return set(read_numbers(table.column(column)).values) <= {0, 1, -1, None}


def _numbers(table: Table, name: str) -> list[float]:
    column = table.column(name)
    parsed = read_numbers(column)
    if parsed.unreadable:
        raise InputError(
            f"{column.title} has {column.quote(parsed.unreadable[0])}, which is not a score. "
            "Write a number, or leave it blank."
        )
    return [np.nan if value is None else value for value in parsed.values]


def _as_scores(
    values: Floats, table: Table, columns: dict[int, str], card: ModelCard, notes: list[str]
) -> Floats:
    names = list(columns.values())
    if all(_is_truth(table, name) for name in names):
        raise InputError(
            f"{table.name} has only 0 and 1 under {join(names[:4])}: labels or calls, not scores. "
            "Choose the table of the scores that the model gave."
        )
    if values.min() >= 0 and values.max() <= 1 and not any("logit" in at.lower() for at in names):
        return values
    independent = card.task == "multilabel" or len(card.labels) == 1
    if not any("logit" in name.lower() for name in names) and values.min() >= 0:
        raise InputError(
            f"{table.name} has scores up to {values.max():g}. Give scores from 0 to 1, write "
            "percentages with a % sign, or put logit in the column's name."
        )
    if not independent and len(names) < len(card.labels):
        raise InputError(
            f"{table.name} has raw outputs (logits) for only some labels, from which no score "
            "follows. Give scores from 0 to 1, or a column for every label."
        )
    step = "sigmoid" if independent else "softmax"
    notes.append(f"{table.name} holds raw outputs (logits), so a {step} was applied to them.")
    total = np.logaddexp(values, 0) if independent else np.logaddexp.reduce(values, 1)[:, None]
    return np.asarray(np.exp(values - total))


def _rounding(values: Floats) -> float:
    exact = (
        at for at in range(1, _MOST_DECIMALS) if np.abs(values - values.round(at)).max() < 1e-9
    )
    return 0.5 / 10.0 ** next(exact, _MOST_DECIMALS)
