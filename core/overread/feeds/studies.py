"""What each row says of its study: the accession number, the patient, where and when."""

from collections.abc import Callable
from typing import Any

import numpy as np

from overread.domain.columns import Array, Coded
from overread.feeds.accessions import accession_fault, plain_accession
from overread.feeds.dating import issue_times, study_days
from overread.feeds.sheet import Sheet, recoded
from overread.tables.demographics import read_ages, read_sexes
from overread.tables.identifiers import lost_digits
from overread.tables.parsed import AmbiguousColumn, Parsed
from overread.tables.table import Column
from overread.tables.vocabulary import is_missing


def study_columns(sheet: Sheet) -> dict[str, Array]:
    columns: dict[str, Array] = {"accession": _accessions(sheet)}
    columns |= {"day": study_days(sheet), "issued": issue_times(sheet)}
    for name in ("scanner", "site", "patient_class", "version"):
        if column := sheet.column(name):
            columns[name] = recoded(column.texts, _stated)
    if column := sheet.column("patient_id"):
        columns["patient_id"] = _patients(sheet, column)
    if sexes := _described(sheet, "sex", read_sexes):
        columns["sex"] = Coded.of(sex or "" for sex in sexes)
    if ages := _described(sheet, "age", read_ages):
        columns["age"] = np.array(ages, np.float32)
    return columns


def _accessions(sheet: Sheet) -> Coded:
    column = recoded(sheet.table.cells[sheet.layout.mapping["accession"]], plain_accession)
    faulty = np.fromiter((accession_fault(text) is not None for text in column.values), bool)
    rows = np.flatnonzero(faulty[column.codes])
    sheet.refused.add(rows, lambda row: accession_fault(column.at(row)) or "")
    return column


def _stated(text: str) -> str:
    if text.isalnum() and not text.isalpha():
        return text
    return "" if is_missing(text) or text == "None" else str(text)


def _patients(sheet: Sheet, column: Column) -> Coded:
    """1.23E+11 would make one patient of many."""
    mangled = [row for row, text in enumerate(column.texts) if "+" in text and lost_digits(text)]
    sheet.note_unreadable(column, mangled, "patient id")
    unusable = {column.texts[row] for row in mangled}
    return recoded(column.texts, lambda at: "" if at in unusable else plain_accession(_stated(at)))


def _described(sheet: Sheet, name: str, read: Callable[[Column], Parsed[Any]]) -> list[Any]:
    """A result still counts if these cannot be read."""
    if (column := sheet.column(name)) is None:
        return []
    try:
        parsed = read(column)
    except AmbiguousColumn as doubt:
        sheet.warnings.append(f"No {name} is taken from the table. {doubt}")
        return []
    sheet.note_unreadable(column, parsed.unreadable, name)
    return parsed.values
