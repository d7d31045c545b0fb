"""Facts that a label table gives for images whose own headers do not."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from overread.domain.cases import ImageFacts
from overread.domain.wording import count
from overread.tables.dates import read_dates
from overread.tables.demographics import read_ages, read_sexes, read_views
from overread.tables.identifiers import lost_digits, mangled
from overread.tables.parsed import AmbiguousColumn, Parsed
from overread.tables.table import Column, Table
from overread.tables.vocabulary import (
    FACT_COLUMNS,
    JOIN_COLUMNS,
    JOIN_WORDS,
    find_column,
    is_missing,
)
from overread_models.card import name_key

_READERS: dict[str, tuple[Callable[[Column], Parsed[Any]], str, str]] = {
    "age_years": (read_ages, "age", "Write ages from 0 to 130 years."),
    "sex": (read_sexes, "sex", "Write M, F or O."),
    "study_date": (read_dates, "date", "Write dates as in 2024-01-31."),
    "view": (read_views, "view", "Write views as words, such as PA."),
}


def with_table_facts(
    images: Mapping[str, ImageFacts], table: Table, rows: Mapping[str, Sequence[int]]
) -> tuple[dict[str, ImageFacts], list[str]]:
    """`rows` has each file's positions in the table. What cannot be read is left out, and said."""
    found: dict[str, dict[str, Any]] = {file: {} for file in rows}
    warnings = []
    by_key = {name_key(column): column for column in table.columns}
    for field, (read, noun, remedy) in _READERS.items():
        for name in (by_key[key] for key in FACT_COLUMNS[field] if key in by_key):
            column = table.column(name)
            wanting = {
                file: position
                for file, positions in rows.items()
                if getattr(images[file], field) in (None, "") and field not in found[file]
                for position in positions
                if column.texts[position]
            }
            if not wanting:
                continue
            try:
                parsed = read(column)
            except AmbiguousColumn as doubt:
                warnings.append(f"No {noun} is taken from the table. {doubt}")
                break
            for file, position in wanting.items():
                if parsed.values[position] is not None:
                    found[file][field] = parsed.values[position]
            if bad := sorted(set(wanting.values()).intersection(parsed.unreadable)):
                warnings.append(
                    f"{column.title} has {count(len(bad), 'value')} that cannot be read, the first "
                    f"being {column.quote(bad[0])}. No {noun} is taken from them. {remedy}"
                )
            # A second column of dates or ages may be of another event; one of views adds to it.
            if field != "view":
                break
    described = {file: images[file].model_copy(update=at) for file, at in found.items() if at}
    return {**images, **described}, warnings


def with_table_studies(
    images: Mapping[str, ImageFacts], table: Table, rows: Mapping[str, Sequence[int]]
) -> dict[str, ImageFacts]:
    """So that images which name no study can still be counted by study."""
    described = dict(images)
    for field in ("study_uid", "accession"):
        if (name := find_column(table.columns, JOIN_COLUMNS[field] - {"uid"})) is None:
            continue
        column = table.column(name)
        for file, (position, *_) in rows.items():
            text = column.texts[position]
            if images[file].study_uid or images[file].accession or is_missing(text):
                continue
            if lost_digits(text):
                raise mangled(column, position, JOIN_WORDS[field])
            described[file] = described[file].model_copy(update={field: text})
    return described
