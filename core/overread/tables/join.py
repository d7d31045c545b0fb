"""Matching the rows of a label table to images."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from overread.domain.cases import ImageFacts
from overread.domain.errors import InputError
from overread.tables.identifiers import as_number, lost_digits, mangled
from overread.tables.paths import FileFinder, folders_by_name, plain_path, without_suffix
from overread.tables.reader import read_table
from overread.tables.slices import by_file
from overread.tables.table import Column, Table
from overread.tables.vocabulary import JOIN_COLUMNS, JOIN_WORDS, WEAK_JOIN_COLUMNS, is_join_column
from overread_models.card import name_key


@dataclass(frozen=True)
class Join:
    column: str
    field: str
    rows: dict[str, list[int]]
    """By file, the positions of the rows that name it."""
    unmatched: list[int]
    by_slice: frozenset[str] = frozenset()
    """The volumes whose rows name single slices."""


def read_label_table(path: Path, sheet: str | None = None) -> Table:
    needs = "a column that names each image, such as file, accession or StudyInstanceUID"
    return read_table(path, is_join_column, needs, sheet)


def join_table(table: Table, images: Mapping[str, ImageFacts]) -> Join:
    files, owners = by_file(images)
    join = _join_files(table, files)
    rows, by_slice = defaultdict(set), set()
    for file, positions in join.rows.items():
        for name in owners[file]:
            rows[name].update(positions)
            if file != name and images[name].parts[1:] and join.field in ("file", "instance_uid"):
                by_slice.add(name)
    merged = {name: sorted(positions) for name, positions in rows.items()}
    return replace(join, rows=merged, by_slice=frozenset(by_slice))


def _join_files(table: Table, images: Mapping[str, ImageFacts]) -> Join:
    attempts = _attempts(table, images)
    best = _best(attempts, len(table.lines))
    for other in attempts:
        _refuse_contradiction(table, best, other)
    for attempt in [best] if best.rows else attempts:
        _refuse_mangled(table.column(attempt.column), attempt, images)
    if not best.rows:
        file, image = next(iter(images.items()))
        raise InputError(
            f"No row of {table.name} matches an image by {JOIN_WORDS[best.field]}. Its column "
            f"'{best.column}' starts with '{table.cells[best.column][0]}', but the first image "
            f"has '{getattr(image, best.field, file)}'. Check that the table belongs to this "
            "folder."
        )
    if best.field == "accession":
        _refuse_shared_accessions(best, images)
    return best


def _best(attempts: list[Join], rows: int) -> Join:
    """The key that matches the most rows; among equals, the most specific.

    But a table with a row for each image is not joined by study because a few files are missing.
    """
    most = rows - min(len(attempt.unmatched) for attempt in attempts)
    rivals = [at for at in attempts if 2 * (rows - len(at.unmatched)) > most] or attempts
    return min(
        rivals, key=lambda at: (any(each[1:] for each in at.rows.values()), len(at.unmatched))
    )


def _attempts(table: Table, images: Mapping[str, ImageFacts]) -> list[Join]:
    keys = [
        (column, field)
        for field, names in JOIN_COLUMNS.items()
        for column in table.columns
        if name_key(column) in names
    ]
    attempts, ambiguities = [], []
    for column, field in [key for key in keys if name_key(key[0]) not in WEAK_JOIN_COLUMNS] or keys:
        try:
            attempts.append(_join_on(table.column(column), field, images))
            # The path of a series is that of its folder.
            if field == "file" and not attempts[-1].rows and name_key(column) != "id":
                attempts.append(_join_on(table.column(column), "folder", images))
        except InputError as ambiguity:
            ambiguities.append(ambiguity)
    if ambiguities and not any(attempt.rows for attempt in attempts):
        raise ambiguities[0]
    return attempts


def _refuse_contradiction(table: Table, best: Join, other: Join) -> None:
    for file in sorted(best.rows.keys() & other.rows.keys()):
        if set(best.rows[file]).isdisjoint(other.rows[file]):
            raise InputError(
                f"In {table.name}, {file} is on line {table.lines[best.rows[file][0]]} by the "
                f"column '{best.column}', but on line {table.lines[other.rows[file][0]]} by "
                f"'{other.column}'. Remove or rename the column that is wrong."
            )


def _join_on(column: Column, field: str, images: Mapping[str, ImageFacts]) -> Join:
    find = _finder(field, images)
    rows, unmatched = defaultdict(list), []
    for position, key in enumerate(column.texts):
        found = find(key) if key else {}
        if len(found) > 1:
            first, second, *_ = found
            raise InputError(
                f"{column.quote(position)} of {column.table} could be {first} or {second}. "
                "Give each file's path within the folder."
            )
        if not found:
            unmatched.append(position)
        for files in found.values():
            for file in files:
                rows[file].append(position)
    if field == "file":
        _keep_exact_paths(column, rows, unmatched)
    return Join(column.name, field, dict(rows), unmatched)


def _finder(
    field: str, images: Mapping[str, ImageFacts]
) -> Callable[[str], Mapping[str, list[str]]]:
    """From a key to each thing that it could name, with that thing's images."""
    if field == "file":
        finder = FileFinder(list(images))
        return lambda key: {file: [file] for file in finder.find(key)}
    if field == "folder":
        folders = folders_by_name(list(images))
        return lambda key: folders.get(plain_path(key).strip("/"), {})
    by_identifier = defaultdict(list)
    for file, image in images.items():
        by_identifier[getattr(image, field).casefold()].append(file)
    return lambda key: {key: files} if (files := by_identifier.get(key.casefold())) else {}


def _keep_exact_paths(column: Column, rows: dict[str, list[int]], unmatched: list[int]) -> None:
    """train/1.png and test/1.png both end in 1.png, but are not the same image."""
    for file, named in rows.items():
        paths = {position: plain_path(column.texts[position]) for position in named}
        if len(set(paths.values())) == 1:
            continue
        if plain_path(file) not in paths.values():
            raise InputError(
                f"Lines {column.lines[named[0]]} and {column.lines[named[-1]]} of {column.table} "
                f"give different paths that both end in {file}. Add the folder that those paths "
                "start from."
            )
        unmatched += [position for position in named if paths[position] != plain_path(file)]
        rows[file] = [position for position in named if paths[position] == plain_path(file)]


def _refuse_mangled(column: Column, join: Join, images: Mapping[str, ImageFacts]) -> None:
    """A spreadsheet that read identifiers as numbers can make two patients' the same."""
    waiting = {
        as_number(identifier): identifier
        for file, image in images.items()
        if file not in join.rows and (identifier := _identifier(file, image, join.field))
    }
    waiting.pop(None, None)
    noun = JOIN_WORDS[join.field]
    for position in join.unmatched:
        text = column.texts[position]
        original = waiting.get(as_number(text)) if waiting else None
        if original or lost_digits(text):
            raise mangled(column, position, noun, original)
    # 123 matches the image 123, but may have been 00123, which is waiting. One value that a
    # spreadsheet would have changed shows that none touched the column.
    if waiting and all(as_number(text) in (text, None) for text in column.texts):
        for position in sorted(positions[0] for positions in join.rows.values()):
            text = column.texts[position]
            if (original := waiting.get(text, text)) != text:
                raise InputError(
                    f"The {noun} {column.quote(position)} of {column.table} could also be "
                    f"'{original}', turned into a number by a spreadsheet. Export the table "
                    f"again with that column as text, and a row for '{original}'."
                )


def _identifier(file: str, image: ImageFacts, field: str) -> str:
    folder, _, name = file.rpartition("/")
    if field == "folder":
        return folder.rpartition("/")[2]
    return without_suffix(name) if field == "file" else str(getattr(image, field))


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
