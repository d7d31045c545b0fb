"""What a label table says of its studies besides their labels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from overread.domain.columns import Array, Coded
from overread.domain.results import Results
from overread.domain.wording import count
from overread.tables.demographics import read_ages, read_sexes
from overread.tables.identifiers import as_number, lost_digits
from overread.tables.parsed import AmbiguousColumn, Parsed
from overread.tables.table import Column, Table
from overread.tables.vocabulary import FACT_COLUMNS, PATIENT_COLUMNS, is_missing
from overread_models.card import name_key

FACT_NAMES: dict[str, Sequence[str]] = {
    "patient_id": sorted(PATIENT_COLUMNS, key=lambda name: (name != "patientid", name)),
    "scanner": ("scanner", "scannerid", "scannername", "station", "stationname", "device"),
    "site": ("site", "sitename", "hospital", "institution", "institutionname", "facility"),
    "patient_class": ("patientclass", "patienttype", "encountertype", "setting"),
    "sex": FACT_COLUMNS["sex"],
    "age": FACT_COLUMNS["age_years"],
}
"""By the field of Labels that they fill, from the most to the least telling."""
_READERS: dict[str, Callable[[Column], Parsed[Any]]] = {"sex": read_sexes, "age": read_ages}


def describes_study(column: str) -> bool:
    return any(
        name_key(column) in names for names in (*FACT_NAMES.values(), *FACT_COLUMNS.values())
    )


def read_facts(table: Table) -> tuple[dict[str, Array], list[str]]:
    """For each row. What cannot be read is left out, and said."""
    by_key = {name_key(column): column for column in table.columns}
    facts: dict[str, Array] = {}
    warnings = []
    for field, names in FACT_NAMES.items():
        if (name := next((by_key[key] for key in names if key in by_key), None)) is None:
            continue
        column = table.column(name)
        if field not in _READERS:
            facts[field] = _stated(column)
            continue
        try:
            parsed = _READERS[field](column)
        except AmbiguousColumn as doubt:
            warnings.append(f"No {field} is taken from the table. {doubt}")
            continue
        facts[field] = (
            np.array(parsed.values, np.float32)
            if field == "age"
            else Coded.of(value or "" for value in parsed.values)
        )
        if parsed.unreadable:
            warnings.append(
                f"No {field} is taken from {count(len(parsed.unreadable), 'value')} of '{name}' "
                f"that cannot be read, the first on line {column.lines[parsed.unreadable[0]]}."
            )
    patients = facts.get("patient_id")
    if isinstance(patients, Coded) and any(map(lost_digits, patients.values)):
        warnings.append(
            "A spreadsheet has rounded some patient ids. Those that now look alike count as one "
            "patient, which widens the intervals. Export that column as text."
        )
    return facts, warnings


def _stated(column: Column) -> Coded:
    cells = Coded.of(column.texts)
    names = Coded.of("" if is_missing(text) else text for text in cells.values)
    return Coded(names.codes[cells.codes], names.values)


def other_patients(studies: Coded, patients: Array | None, results: Results) -> dict[int, str]:
    """Rows whose study the tool knows as somebody else's, by position."""
    if not isinstance(patients, Coded) or not any(results.patient_id.values):
        return {}
    stated = np.flatnonzero(~results.patient_id.equals(""))
    row_of_study = np.full(len(results.accession.values) + 1, -1)
    row_of_study[results.accession.codes[stated]] = stated
    theirs = row_of_study[studies.codes_in(results.accession)]
    both = np.flatnonzero((theirs >= 0) & ~patients.equals(""))
    unlike = both[
        patients.codes_in(results.patient_id)[both] != results.patient_id.codes[theirs[both]]
    ]
    differing = [
        row
        for row in unlike.tolist()
        if not _could_be(patients.at(row), results.patient_id.at(theirs[row]))
    ]
    # Where most differ, the two files only use different numbers for their patients.
    if 2 * len(differing) >= len(both):
        return {}
    reason = "The tool's result for this study is of another patient. Check the row's identifiers."
    return dict.fromkeys(differing, reason)


def _could_be(one: str, other: str) -> bool:
    if lost_digits(one) or lost_digits(other):
        return True
    return (as_number(one) or one.casefold()) == (as_number(other) or other.casefold())
