"""What each row of a label table says of each of a tool's findings. A guess is never made."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from overread.domain.columns import Coded
from overread.domain.errors import InputError
from overread.domain.record import Integers
from overread.domain.results import ONLY_FINDING
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count, join
from overread.tables.reference import _NOTHING_FOUND, _entries, _entry, _listed
from overread.tables.table import Table
from overread.tables.vocabulary import CLASS_COLUMNS, is_unknown, yes_or_no
from overread_models.card import name_key

SILENT, UNREADABLE = -2, -3

_TRUTH = "groundtruth|referencestandard|goldstandard|reference|truth|true|label|gt|ref|present"
_MARKED = re.compile(f"(?:{_TRUTH}|has)(.+)|(.+?)(?:{_TRUTH})")
_ANSWER_COLUMNS = CLASS_COLUMNS | {"gt", "goldstandard", "truelabel", "actual", "ytrue", "present"}
_BESIDE_A_NAME = {"value", "answer", "result", "status", "positive"}
_NAME_COLUMNS = ("finding", "findingname", "pathology", "condition", "abnormality", "label")


@dataclass(frozen=True, eq=False)
class Answers:
    values: dict[str, Integers]
    """By finding, for each row: 1, 0, UNKNOWN, SILENT or UNREADABLE."""
    columns: dict[str, str]
    """By finding, where they were read."""
    warnings: list[str] = field(default_factory=list)


def read_answers(
    table: Table, findings: Sequence[str], free: Sequence[str], label_column: str | None
) -> Answers:
    """`free` are the columns that neither name nor describe a study."""
    reader = _Reader(table, findings, free)
    answers = reader.chosen(label_column) if label_column else reader.searched()
    if answers is None or not answers.values:
        wanted = "which studies have the finding"
        if list(findings) != [ONLY_FINDING]:
            wanted = f"the truth of {join([*findings[:6], *['others'][: len(findings) > 6]])}"
        looked_at = [label_column] if label_column else free[:8]
        raise InputError(
            f"{table.name} does not clearly give {wanted}. Looked at: "
            f"{join([repr(name) for name in looked_at]) or 'no column'}. Name a column after each "
            "finding and fill it with 1 or 0, or choose the label column (--label-column)."
        )
    return answers


class _Reader:
    def __init__(self, table: Table, findings: Sequence[str], free: Sequence[str]) -> None:
        self._table, self._findings, self._free = table, list(findings), free
        self._cells = {name: Coded.of(table.cells[name]) for name in free}
        self._unnamed = self._findings == [ONLY_FINDING]

    def chosen(self, wanted: str) -> Answers | None:
        column = next((at for at in self._table.columns if name_key(at) == name_key(wanted)), None)
        if column is None:
            raise InputError(
                f"{self._table.name} has no column named '{wanted}'. "
                f"It has: {', '.join(self._table.columns)}."
            )
        self._cells[column] = Coded.of(self._table.cells[column])
        return self._from_column(column) or self._by_finding([column])

    def searched(self) -> Answers | None:
        has_names = any(name_key(at) in _NAME_COLUMNS for at in self._free)
        general = [
            at
            for at in self._free
            if name_key(at) in _ANSWER_COLUMNS or (has_names and name_key(at) in _BESIDE_A_NAME)
        ]
        of_answers = [at for at in general if self._holds_answers(at)]
        readings = [self._by_finding(self._free), *map(self._from_column, of_answers)]
        if not any(readings):
            readings = [self._from_column(at) for at in general if not self._asks(at, general)]
        if not any(readings) and self._unnamed:
            readings = [self._one_finding(at) for at in self._free if self._holds_answers(at)]
        found = [reading for reading in readings if reading]
        if any(not _same(found[0], other) for other in found[1:]):
            names = list(dict.fromkeys(name for at in found for name in at.columns.values()))
            raise InputError(
                f"In {self._table.name}, the columns {join(names[:6])} could each be the "
                "reference, and they differ. Choose one as the label column (--label-column)."
            )
        return found[0] if found else None

    def _asks(self, column: str, general: Sequence[str]) -> bool:
        """Whether its names may be the questions, whose answers are blank or in another column."""
        cells = self._cells[column].values
        if any("|" in text or _entry(text) in _NOTHING_FOUND for text in cells):
            return False
        return any(at in general or self._holds_answers(at) for at in self._free if at != column)

    def _holds_answers(self, column: str) -> bool:
        said = self._read(column, _answer)
        return bool((said >= 0).sum() > (said == UNREADABLE).sum())

    def _read(self, column: str, meaning: Callable[[str], int]) -> Integers:
        cells = self._cells[column]
        meanings = [meaning(text) if text else SILENT for text in cells.values]
        return np.array(meanings, np.int8)[cells.codes]

    def _from_column(self, column: str) -> Answers | None:
        if not self._holds_answers(column):
            return self._by_name(column)
        if (names := self._name_column(column)) is not None:
            return self._row_for_each(names, column)
        return self._one_finding(column) if len(self._findings) == 1 else None

    def _one_finding(self, column: str) -> Answers:
        finding = self._findings[0]
        return Answers({finding: self._read(column, _answer)}, {finding: column})

    def _by_finding(self, columns: Sequence[str]) -> Answers | None:
        by_key = {name_key(column): column for column in columns}
        # Beside "effusion_truth", a plain "effusion" is likely to be the tool's own answer.
        for key, column in list(by_key.items()):
            if marked := _MARKED.fullmatch(key):
                by_key[marked[1] or marked[2]] = column
        values, sources = {}, {}
        for finding in self._findings:
            if finding != ONLY_FINDING and (source := by_key.get(name_key(finding))):
                own = _entry(finding)
                values[finding] = self._read(source, lambda text, own=own: _answer(text, own))  # type: ignore[misc]
                sources[finding] = source
        return Answers(values, sources) if values else None

    def _name_column(self, beside: str) -> str | None:
        """That of a table with a row for each finding. "Normal" is a class, and not a finding."""
        by_key = {name_key(column): column for column in self._free if column != beside}
        for column in (by_key[key] for key in _NAME_COLUMNS if key in by_key):
            keys = set(map(_entry, self._cells[column].values))
            is_class = len(self._findings) == 1 and keys & {"", *_NOTHING_FOUND}
            if not is_class and not self._holds_answers(column):
                return column
        return None

    def _row_for_each(self, names: str, column: str) -> Answers | None:
        cells, said = self._cells[names], self._read(column, _answer)
        keys = np.array([_entry(text) for text in cells.values])
        wanted = {finding: _entry(finding) for finding in self._findings}
        if self._unnamed and len(set(keys)) == 1:
            wanted = {ONLY_FINDING: keys[0]}
        values: dict[str, Integers] = {
            finding: np.where((keys == key)[cells.codes], said, SILENT).astype(np.int8)
            for finding, key in wanted.items()
            if key in keys
        }
        warnings = []
        if others := int((~np.isin(keys, list(wanted.values())))[cells.codes].sum()):
            warnings.append(f"Not used, being of other findings: {count(others, 'row')}.")
        return Answers(values, dict.fromkeys(values, column), warnings) if values else None

    def _by_name(self, column: str) -> Answers | None:
        texts = [text for text in self._cells[column].values if not is_unknown(text)]
        wanted = {finding: _entry(finding) for finding in self._findings}
        entries = {text: _entries(text, set(wanted.values())) for text in texts}
        named = {key for keys in entries.values() for key in keys}
        warnings = []
        if self._unnamed and len(classes := named - _NOTHING_FOUND) == 1 and named - classes:
            wanted = {ONLY_FINDING: classes.pop()}
            warnings.append(f"The tool's finding is taken to be {wanted[ONLY_FINDING]}.")
        familiar = {*wanted.values(), *_NOTHING_FOUND}
        # In a list of all that was found, what is not listed is absent. Among single classes, an
        # unfamiliar one may well be the finding under another name.
        is_list = len(wanted) > 1 or any("|" in text for text in texts)

        def meaning(text: str, key: str) -> int:
            keys = entries.get(text, [])
            strangers = [at for at in keys if at and at not in familiar]
            readable = any(keys) and (is_list or (len(keys) == 1 and not strangers))
            return _listed(key, keys, strangers) if readable else UNKNOWN

        values = {
            finding: self._read(column, lambda text, key=key: meaning(text, key))  # type: ignore[misc]
            for finding, key in wanted.items()
            if key in named
        }
        if others := named - familiar - {""}:
            effect = "do not count as them" if is_list else "count as uncertain"
            warnings.append(
                f"Entries of '{column}' that are not the tool's findings {effect}: "
                f"{count(len(others), 'name')}."
            )
        return Answers(values, dict.fromkeys(values, column), warnings) if values else None


def _answer(text: str, own_name: str | None = None) -> int:
    if (answer := yes_or_no(text)) is not None:
        return answer
    if own_name and _entry(text) in {own_name, "normal"}:
        return int(_entry(text) == own_name)
    return UNREADABLE


def _same(one: Answers, other: Answers) -> bool:
    shared = one.values.keys() & other.values.keys()
    return all(np.array_equal(one.values[name], other.values[name]) for name in shared)
