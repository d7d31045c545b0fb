"""Reading a data set's labels as the reference for one model. A guess is never made."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

import numpy as np

from overread.domain.cases import Case, Dataset
from overread.domain.errors import InputError
from overread.domain.record import Integers
from overread.domain.scores import UNKNOWN, Reference
from overread.domain.wording import count, join
from overread.tables.vocabulary import CLASS_COLUMNS, is_unknown, whole_number, yes_or_no
from overread_models.card import ModelCard, name_key

_NOTHING_FOUND = {"normal", "nofinding", "nofindings", "healthy", "negative", "none"}
_LIST_SEPARATOR = re.compile(r"[;,\r\n]")
_HEDGES = {"no", "not", "absent", "negative", "possible", "probable", "suspected", "unlikely"}


def read_reference(
    card: ModelCard, dataset: Dataset, cases: Sequence[Case], column: str | None = None
) -> Reference | None:
    """None when the data set has no labels. `column` overrides the search by name."""
    if column is not None:
        column = chosen_column(dataset, column)
        reference = _from_one_column(card, column, cases, named=True)
    elif dataset.label_source == "none" or not dataset.columns:
        return None
    else:
        reference = _from_finding_columns(card, dataset, cases) or _search(card, dataset, cases)
    if reference is None and (column or dataset.label_source == "table"):
        raise _no_match(card, dataset, cases, column)
    return reference


def chosen_column(dataset: Dataset, wanted: str) -> str:
    for column in dataset.columns:
        if name_key(column) == name_key(wanted):
            return column
    raise InputError(
        f"'{dataset.name}' has no label column named '{wanted}'. "
        f"It has: {', '.join(dataset.columns) or 'none'}."
    )


def _from_finding_columns(
    card: ModelCard, dataset: Dataset, cases: Sequence[Case]
) -> Reference | None:
    by_key = {name_key(column): column for column in dataset.columns}
    columns = {name: by_key[name_key(name)] for name in card.findings if name_key(name) in by_key}
    if not columns or (card.task == "multiclass" and len(columns) < len(card.findings)):
        return None
    values = np.full((len(cases), len(card.findings)), UNKNOWN, dtype=np.int8)
    for name, column in columns.items():
        values[:, card.findings.index(name)] = _answers(card, name, column, cases)
    notes = [
        f"The table has no column for {name}, so it is not judged."
        for name in card.findings
        if name not in columns
    ]
    if card.task != "multiclass":
        notes += _one_sided(list(columns.values()), cases)
    if card.task == "multiclass":
        chosen = values == 1
        if (chosen.sum(axis=1) > 1).any():
            file = cases[int(chosen.sum(axis=1).argmax())].file
            raise InputError(f"{file} is in two classes, but the model is multiclass. Keep one.")
        values = np.where(chosen.any(axis=1, keepdims=True), chosen, UNKNOWN).astype(np.int8)
    noun = "column" if len(columns) == 1 else "columns"
    return Reference(values, f"the table's {noun} {join(list(columns.values()))}", tuple(notes))


def _one_sided(columns: list[str], cases: Sequence[Case]) -> list[str]:
    """Some tables leave "no" blank or write it as -1, and Access writes "yes" as -1."""
    notes = []
    for column in columns:
        texts = {case.cells.get(column, "") for case in cases}
        answers = set(map(yes_or_no, texts))
        if answers == {1, UNKNOWN}:
            notes.append(
                f"The column {column} never says no. Blank and -1 count as unknown; write 0 "
                "where they mean no."
            )
        elif answers == {0, UNKNOWN} and "-1" in map(whole_number, texts):
            notes.append(
                f"The column {column} never says yes. -1 counts as unknown; write 1 where it "
                "means yes."
            )
    return notes


def _answers(card: ModelCard, finding: str, column: str, cases: Sequence[Case]) -> list[int]:
    named = {_entry(finding): 1}
    if card.task == "binary":
        named = {_entry(label): int(label == finding) for label in card.labels}
    answers = []
    for case in cases:
        text = case.cells.get(column, "")
        answer = yes_or_no(text)
        if answer is None and (answer := named.get(_entry(text))) is None:
            raise InputError(
                f"The label of {case.file} in the column '{column}' is '{text}'. Write 1 or yes, "
                "0 or no, or leave it blank when unknown; then add the studies again."
            )
        answers.append(answer)
    return answers


def _search(card: ModelCard, dataset: Dataset, cases: Sequence[Case]) -> Reference | None:
    found = {
        column: reference
        for column in dataset.columns
        if (
            reference := _from_one_column(
                card, column, cases, named=name_key(column) in CLASS_COLUMNS
            )
        )
    }
    if len({reference.values.tobytes() for reference in found.values()}) > 1:
        raise InputError(
            f"The columns {join(list(found))} could each be the reference, and they differ. "
            "Choose one as the label column (--label-column)."
        )
    reference = next(iter(found.values()), None)
    if reference and dataset.label_source == "folders":
        return Reference(reference.values, "a folder per class", reference.notes)
    return reference


def _from_one_column(
    card: ModelCard, column: str, cases: Sequence[Case], *, named: bool
) -> Reference | None:
    """`named`: the column is known to hold labels, so bare numbers and yes/no may be read."""
    texts = [case.cells.get(column, "") for case in cases]
    known = {text for text in texts if not is_unknown(text)}
    source = f"the table's column {column}"
    labels = set(map(_entry, card.labels))
    entries = {key for text in known for key in _entries(text, labels)}
    # A column of free text may say "pneumonia" here and there, and is still no reference.
    fitting = sum(bool({*_entries(text, labels)} & (labels | _NOTHING_FOUND)) for text in texts)
    convincing = entries & labels - _NOTHING_FOUND and 2 * fitting > sum(map(bool, texts))
    if entries & labels and (named or convincing):
        values, notes = _by_name(card, texts, entries)
        return Reference(values, source, notes)
    if not named or not known or card.task == "multilabel":
        return None
    if card.task == "binary" and all(yes_or_no(text) is not None for text in known):
        finding = card.findings[0]
        if card.labels[-1] != finding and any(whole_number(text) for text in known):
            raise InputError(
                f"In the column '{column}', 1 could mean {finding} or the card's second label, "
                f"{card.labels[1]}. Name the column {finding}, or write the classes as words."
            )
        answers = np.array(_answers(card, finding, column, cases), dtype=np.int8)
        meaning = f"{source}, with 1 or yes meaning {finding}"
        notes = tuple(_one_sided([column], cases))
        return Reference(answers[:, None], meaning, notes)
    positions = [str(position) for position in range(len(card.labels))]
    if card.task == "multiclass" and "0" in (numbers := set(map(whole_number, known))):
        if not numbers <= set(positions):
            return None
        rows = [
            [UNKNOWN if is_unknown(text) else whole_number(text) == at for at in positions]
            for text in texts
        ]
        return Reference(np.array(rows, np.int8), f"{source}, as positions in the card's labels")
    return None


def _entries(text: str, labels: set[str]) -> list[str]:
    whole = whole_number(text) or _entry(text)
    if whole in labels:
        return [whole]
    return list(map(_entry, text.split("|") if "|" in text else _LIST_SEPARATOR.split(text)))


@lru_cache(maxsize=4096)
def _entry(text: str) -> str:
    """Neither "pneumonia?" nor "<1" is the label that is left without its punctuation."""
    key = name_key(text)
    return f"{key}?" if key and re.search(r"\?|^[<>]\W*\d$", text) else key


def _by_name(
    card: ModelCard, texts: list[str], entries: set[str]
) -> tuple[Integers, tuple[str, ...]]:
    labels = set(map(_entry, card.labels))
    findings = list(map(_entry, card.findings))
    # In a list of all that was found, what is not listed is absent. Among single classes, an
    # unfamiliar one ("consolidation") may well be the finding under another name.
    is_list = card.task == "multilabel" or (
        card.task == "binary" and any("|" in text for text in texts)
    )
    familiar = labels if card.task == "multiclass" else labels | _NOTHING_FOUND
    values = np.full((len(texts), len(findings)), UNKNOWN, dtype=np.int8)
    unread = taken_as_absent = 0
    for position, text in enumerate(texts):
        if is_unknown(text):
            continue
        keys = _entries(text, labels)
        strangers = [key for key in keys if key and key not in familiar]
        if any(keys) and (is_list or (len(keys) == 1 and not strangers)):
            values[position] = [_listed(finding, keys, strangers) for finding in findings]
        unread += bool((values[position] == UNKNOWN).any())
        taken_as_absent += len(strangers) == len(keys) and bool((values[position] == 0).any())
    notes = []
    if unread:
        notes.append(
            f"The data set gives {count(unread, 'image')} a class that is not on the model's "
            "card; they count as unlabelled."
        )
    if taken_as_absent:
        notes.append(
            f"The data set lists only other findings for {count(taken_as_absent, 'image')}; they "
            "count as free of the model's."
        )
    for position, name in enumerate(card.findings):
        if is_list and findings[position] not in entries:
            values[:, position] = UNKNOWN
            notes.append(f"The labels never name {name}, so it is not judged.")
    return values, tuple(notes)


def _listed(finding: str, keys: list[str], strangers: list[str]) -> int:
    """Neither "pleural effusion" nor "no effusion" can safely be read as effusion or as none."""
    if finding in keys:
        hedged = any(key in _HEDGES or is_unknown(key) for key in strangers)
        return UNKNOWN if hedged else 1
    return UNKNOWN if any(_resembles(stranger, finding) for stranger in strangers) else 0


@lru_cache(maxsize=4096)
def _resembles(stranger: str, finding: str) -> bool:
    """It holds the name, or is a slip of the keyboard away from it."""
    return finding in stranger or SequenceMatcher(None, stranger, finding).ratio() >= 0.8


def _no_match(
    card: ModelCard, dataset: Dataset, cases: Sequence[Case], column: str | None
) -> InputError:
    described = []
    for name in [column] if column else (dataset.label_columns or dataset.columns)[:4]:
        seen = sorted({case.cells[name] for case in cases if name in case.cells})
        shown = ", ".join(seen[:4] + ["..."] * (len(seen) > 4)) or "blank"
        described.append(f"'{name}' ({shown})")
    return InputError(
        f"The labels of '{dataset.name}' do not name what the model reports "
        f"({', '.join(card.findings[:6])}). The table has {join(described)}. Choose the label "
        "column (--label-column), or audit without labels (--no-labels)."
    )
