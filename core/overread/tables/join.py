"""Matching the rows of a label table to images."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from overread.domain.cases import ImageFacts
from overread.domain.errors import InputError
from overread.tables.reader import Table, TableRow, read_table
from overread.tables.vocabulary import JOIN_COLUMNS, JOIN_WORDS, is_join_column, whole_number
from overread_models.card import name_key


@dataclass(frozen=True)
class Join:
    column: str
    field: str
    rows: dict[str, list[TableRow]]
    """By file, the rows that name it."""
    unmatched: list[TableRow]


def read_label_table(path: Path) -> Table:
    needs = "a column that names each image, such as file, accession or StudyInstanceUID"
    return read_table(path, is_join_column, needs)


def join_table(table: Table, images: Mapping[str, ImageFacts]) -> Join:
    """By the key that matches the most rows; among equals, the most specific."""
    attempts = _attempts(table, images)
    best = min(attempts, key=lambda attempt: len(attempt.unmatched))
    for other in attempts:
        _refuse_contradiction(table, best, other)
    for attempt in [best] if best.rows else attempts:
        if attempt.field != "file":
            _refuse_mangled(table, attempt, images)
    if not best.rows:
        file, image = next(iter(images.items()))
        seen = file if best.field == "file" else getattr(image, best.field)
        raise InputError(
            f"No row of {table.name} matches an image by {JOIN_WORDS[best.field]}. Its column "
            f"'{best.column}' starts with '{table.rows[0].cells[best.column]}', but the first "
            f"image has '{seen}'. Check that the table belongs to this folder."
        )
    if best.field == "accession":
        _refuse_shared_accessions(best, images)
    return best


def _attempts(table: Table, images: Mapping[str, ImageFacts]) -> list[Join]:
    keys = [
        (column, field)
        for field, names in JOIN_COLUMNS.items()
        for column in table.columns
        if name_key(column) in names
    ]
    attempts, ambiguities = [], []
    # A bare "id" is often a row number, which 1.png would match by accident.
    for column, field in [key for key in keys if name_key(key[0]) != "id"] or keys:
        try:
            attempts.append(_join_on(table, column, field, images))
        except InputError as ambiguity:
            ambiguities.append(ambiguity)
    if ambiguities and not any(attempt.rows for attempt in attempts):
        raise ambiguities[0]
    return attempts


def _refuse_contradiction(table: Table, best: Join, other: Join) -> None:
    for file in sorted(best.rows.keys() & other.rows.keys()):
        if not any(row in other.rows[file] for row in best.rows[file]):
            raise InputError(
                f"In {table.name}, {file} is on line {best.rows[file][0].line} by the column "
                f"'{best.column}', but on line {other.rows[file][0].line} by '{other.column}'. "
                "Remove or rename the column that is wrong."
            )


class FileFinder:
    """Finds a file from a path that may start higher or lower than the folder that was added."""

    def __init__(self, files: list[str]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, list[str]] = defaultdict(list)
        for file in files:
            path = _plain_path(file)
            self._whole[path].append(file)
            for spelling in {path, path.removesuffix(PurePosixPath(path).suffix)}:
                for ending in _endings(spelling):
                    self._endings[ending].append(file)

    def find(self, text: str) -> list[str]:
        path = _plain_path(text)
        whole = next((self._whole[at] for at in _endings(path) if at in self._whole), None)
        found = whole or self._endings.get(path, [])
        # Names that differ only in case are different files on Linux.
        return [text] if text in found else found


def _plain_path(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\\", "/").casefold().removeprefix("./")


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _join_on(table: Table, column: str, field: str, images: Mapping[str, ImageFacts]) -> Join:
    finder = FileFinder(list(images) if field == "file" else [])
    by_identifier = defaultdict(list)
    if field != "file":
        for file, image in images.items():
            by_identifier[getattr(image, field).casefold()].append(file)
    rows, unmatched = defaultdict(list), []
    for row in table.rows:
        key = row.cells[column]
        files = finder.find(key) if field == "file" else by_identifier.get(key.casefold(), [])
        if not key or not files:
            unmatched.append(row)
            continue
        if field == "file" and len(files) > 1:
            raise InputError(
                f"'{key}' on line {row.line} of {table.name} could be {files[0]} or {files[1]}. "
                "Give each file's path within the folder."
            )
        for file in files:
            rows[file].append(row)
    if field == "file":
        _keep_exact_paths(table, column, rows, unmatched)
    return Join(column, field, dict(rows), unmatched)


def _keep_exact_paths(
    table: Table, column: str, rows: dict[str, list[TableRow]], unmatched: list[TableRow]
) -> None:
    """train/1.png and test/1.png both end in 1.png, but are not the same image."""
    for file, named in rows.items():
        paths = {_plain_path(row.cells[column]) for row in named}
        if len(paths) == 1:
            continue
        if _plain_path(file) not in paths:
            raise InputError(
                f"Lines {named[0].line} and {named[-1].line} of {table.name} give different "
                f"paths that both end in {file}. Add the folder that those paths start from."
            )
        unmatched += [row for row in named if _plain_path(row.cells[column]) != _plain_path(file)]
        rows[file] = [row for row in named if _plain_path(row.cells[column]) == _plain_path(file)]


def _refuse_mangled(table: Table, join: Join, images: Mapping[str, ImageFacts]) -> None:
    """A spreadsheet that read identifiers as numbers can make two patients' the same."""
    waiting = {
        whole_number(identifier): identifier
        for file, image in images.items()
        if file not in join.rows and (identifier := getattr(image, join.field))
    }
    waiting.pop(None, None)
    for row in join.unmatched:
        text = row.cells[join.column]
        original = waiting.get(whole_number(re.sub(r"[,.' \u00a0](?=\d{3}(\D|$))", "", text)))
        if original or re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", text):
            raise InputError(
                f"The {JOIN_WORDS[join.field]} '{text}' on line {row.line} of {table.name} has "
                "been turned into a number by a spreadsheet"
                + (f" (an image has '{original}')" if original else "")
                + ". Export the table again with that column as text, leading zeros included."
            )


def _refuse_shared_accessions(join: Join, images: Mapping[str, ImageFacts]) -> None:
    patients: dict[str, str] = {}
    for file in join.rows:
        image = images[file]
        if image.patient_id and patients.setdefault(image.accession, image.patient_id) != (
            image.patient_id
        ):
            raise InputError(
                f"The accession number {image.accession} belongs to more than one patient in this "
                "folder, so it cannot join labels. Use a file or StudyInstanceUID column."
            )
