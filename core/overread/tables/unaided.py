"""Reading a data set's labels when no model says what to look for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain.cases import Case, Dataset
from overread.domain.errors import InputError
from overread.domain.record import Integers
from overread.domain.scores import UNKNOWN
from overread.domain.wording import join
from overread.tables.reference import chosen_column
from overread.tables.vocabulary import CLASS_COLUMNS, is_unknown, whole_number, yes_or_no
from overread_models.card import means_no_finding, name_key

_MOST_CLASSES = 50


@dataclass(frozen=True, eq=False)
class TableLabels:
    values: Mapping[str, Integers]
    """By label, for each case: 1, 0 or UNKNOWN."""
    several: bool
    """A case may have more than one of them."""
    source: str


def read_labels(
    dataset: Dataset, cases: Sequence[Case], column: str | None, not_labels: Collection[str]
) -> TableLabels | None:
    """None if it has none. Columns of yes and no come before a column of classes."""
    columns = [at for at in dataset.label_columns if name_key(at) not in not_labels]
    if column is not None:
        columns = [chosen_column(dataset, column)]
    texts = {name: [case.cells.get(name, "") for case in cases] for name in columns}
    answered = [name for name in columns if None not in map(yes_or_no, set(texts[name]))]
    if answered:
        values = {
            f"{name} 1" if name_key(name) in CLASS_COLUMNS else name: np.array(
                [yes_or_no(text) for text in texts[name]], np.int8
            )
            for name in answered
        }
        return TableLabels(values, several=True, source=join(answered))
    if len(columns) > 1:
        raise InputError(
            f"The columns {join(columns)} could each hold the labels. Choose one as the label "
            "column (--label-column)."
        )
    return _classes(columns[0], texts[columns[0]]) if columns else None


def _classes(column: str, texts: list[str]) -> TableLabels:
    names: dict[str, str] = {}
    listed = {}
    for text in dict.fromkeys(texts):
        entries = [at.strip() for at in text.split("|") if not is_unknown(at.strip())]
        entries = [f"class {whole_number(at)}" if whole_number(at) else at for at in entries]
        listed[text] = {names.setdefault(name_key(at), at) for at in entries}
    if len(names) > _MOST_CLASSES:
        raise InputError(
            f"The column '{column}' has {len(names):,} different values, so it does not hold "
            "classes. Choose another as the label column (--label-column)."
        )
    several = any(len(each) > 1 for each in listed.values())
    classes = sorted(names.values())
    if len(classes) == 2 and not several:
        # One tells all that the other does.
        classes = ([at for at in classes if not means_no_finding(at)] or classes)[-1:]
    values = {
        name: np.array([name in listed[at] if listed[at] else UNKNOWN for at in texts], np.int8)
        for name in classes
    }
    return TableLabels(values, several, column)
