"""Reading a label table as the truth about a deployed tool's studies."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from overread.domain.acceptance import RefusedLabel
from overread.domain.columns import Array, Coded
from overread.domain.errors import InputError
from overread.domain.record import Booleans, Integers
from overread.domain.results import Labels, Results
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count, join
from overread.tables.reader import read_table
from overread.tables.study_answers import SILENT, UNREADABLE, Answers, read_answers
from overread.tables.study_facts import describes_study, other_patients, read_facts
from overread.tables.study_keys import is_study_column, study_keys
from overread.tables.table import Table
from overread.tables.vocabulary import is_missing
from overread_models.card import name_key


@dataclass(frozen=True, eq=False)
class StudyLabels:
    labels: Labels
    """One row for a study and finding. A blank cell gives none, and an uncertain one UNKNOWN."""
    refused: tuple[RefusedLabel, ...]
    warnings: tuple[str, ...]
    sha256: str
    joined_by: str
    """The key column, as the table names it."""
    columns: dict[str, str]
    """By finding, where its labels were read."""
    table: Table
    rows: Integers
    """For each label, its position in the table."""

    def says_nothing(self) -> Booleans:
        """For each label: its cell holds NA or the like, and no reader's "uncertain"."""
        missing = np.zeros(len(self.labels), bool)
        for finding, column in self.columns.items():
            own = self.labels.finding.equals(finding) & (self.labels.value == UNKNOWN)
            texts = self.table.cells[column]
            missing[own] = [is_missing(texts[row]) for row in self.rows[own].tolist()]
        return missing

    @property
    def read_from(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.columns.values()))

    def column(self, wanted: str) -> Coded | None:
        """Any column of the table, for each label."""
        for name, texts in self.table.cells.items():
            if name_key(name) == name_key(wanted):
                return Coded.of(texts)[self.rows]
        return None


def read_study_labels(
    path: Path, results: Results, sheet: str | None = None, label_column: str | None = None
) -> StudyLabels:
    needs = "a column that names each study, such as accession, file or StudyInstanceUID"
    table = read_table(path, is_study_column, needs, sheet)
    findings = results.finding.used()
    keys = study_keys(table, results.accession.used())
    free = [at for at in table.columns if not is_study_column(at) and not describes_study(at)]
    answers = read_answers(table, findings, free, label_column)
    facts, fact_warnings = read_facts(table)
    studies = Coded.of(keys.studies)
    refused = other_patients(studies, facts.get("patient_id"), results) | keys.refused
    usable = np.ones(len(studies), bool)
    usable[list(refused)] = False
    kept = {name: _kept(name, answers, studies, usable, refused) for name in answers.values}
    rows = np.concatenate(list(kept.values()))
    if not len(rows):
        first = min(refused, default=None)
        why = "" if first is None else f" Line {table.lines[first]}: {refused[first]}"
        raise InputError(f"{table.name} holds no label that can be used.{why}")
    columns: dict[str, Array] = {name: column[rows] for name, column in facts.items()}
    labels = Labels.build(
        accession=studies[rows],
        finding=Coded(np.repeat(range(len(kept)), list(map(len, kept.values()))), list(kept)),
        value=np.concatenate([answers.values[name][at] for name, at in kept.items()]),
        **columns,
    )
    warnings = [*table.warnings, *answers.warnings, *_one_sided(answers), *fact_warnings]
    warnings += _blanks(answers, studies, usable)
    if lacking := [name for name in findings if name not in kept]:
        warnings.append(f"The table has no labels for {join(lacking)}.")
    if unknown := len(np.unique(studies.codes[rows[~np.array(keys.matched)[rows]]])):
        warnings.append(f"The tool has no result for {count(unknown, 'labelled study')}.")
    return StudyLabels(
        labels,
        tuple(RefusedLabel(line=table.lines[at], reason=refused[at]) for at in sorted(refused)),
        tuple(warnings),
        table.sha256,
        keys.column,
        answers.columns,
        table,
        rows,
    )


def _kept(
    finding: str, answers: Answers, studies: Coded, usable: Booleans, refused: dict[int, str]
) -> Integers:
    """The row that speaks for each study. Adds to `refused`."""
    values, column = answers.values[finding], answers.columns[finding]
    rows = np.flatnonzero(usable & (values != SILENT))
    study, said = studies.codes[rows], values[rows]
    one_answer = np.zeros(len(studies.values), np.int8)
    one_answer[study] = said
    disputed = np.isin(study, study[one_answer[study] != said])
    for row in rows[said == UNREADABLE].tolist():
        refused.setdefault(
            row, f"'{column}' is not a label. Write 1 or yes, 0 or no, or -1 when uncertain."
        )
    for row in rows[disputed].tolist():
        refused.setdefault(
            row, f"Another row for the same study disagrees on '{column}'. Keep one of them."
        )
    rows = rows[~disputed & (said != UNREADABLE)]
    return np.sort(rows[np.unique(studies.codes[rows], return_index=True)[1]])


def _blanks(answers: Answers, studies: Coded, usable: Booleans) -> list[str]:
    """Studies that the table lists and does not label. They may well be the hard ones."""
    listed = len(np.unique(studies.codes[usable]))
    most = max(
        listed - len(np.unique(studies.codes[usable & (values != SILENT)]))
        for values in answers.values.values()
    )
    amount = "up to " * (len(answers.values) > 1) + count(most, "study")
    return [f"Left out for a blank label: {amount} of {listed:,}."] if most else []


def _one_sided(answers: Answers) -> list[str]:
    """Some tables leave "no" blank or write it as -1, and Access writes "yes" as -1."""
    warnings = []
    for finding, values in answers.values.items():
        column = answers.columns[finding]
        if 1 in values and 0 not in values and (values < 0).any():
            warnings.append(
                f"The column '{column}' never says no. Blank and -1 count as unknown; write 0 "
                "where they mean no."
            )
        elif 1 not in values and UNKNOWN in values:
            warnings.append(
                f"The column '{column}' never says yes. -1 counts as unknown; write 1 where it "
                "means yes."
            )
    return list(dict.fromkeys(warnings))
