"""Turning indexed images, and the table or folders that label them, into cases."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from overread.domain.cases import Case, Excluded, ImageFacts, LabelSource
from overread.domain.errors import InputError
from overread.domain.wording import count
from overread.tables import vocabulary
from overread.tables.cells import is_error
from overread.tables.described import with_table_facts, with_table_studies
from overread.tables.folders import CLASS_COLUMN, folder_cells
from overread.tables.identifiers import as_number, lost_digits, mangled
from overread.tables.join import Join, join_table
from overread.tables.paths import FileFinder
from overread.tables.slices import BY_SLICE
from overread.tables.table import Table
from overread_models.card import name_key

_MAX_CLASSES = 100


@dataclass(frozen=True)
class Labelling:
    cases: list[Case]
    source: LabelSource
    columns: tuple[str, ...]
    label_columns: tuple[str, ...]
    joined_by: str = ""
    skipped: list[Excluded] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def labelled(self) -> int:
        return sum(is_labelled(case, self.label_columns) for case in self.cases)


def is_labelled(case: Case, label_columns: Sequence[str]) -> bool:
    return any(not vocabulary.is_unknown(case.cells.get(column, "")) for column in label_columns)


def label_from_folders(images: Mapping[str, ImageFacts]) -> Labelling:
    cells = folder_cells(images)
    cases = [_case(file, image, cells[file]) for file, image in images.items()]
    if any(CLASS_COLUMN in row for row in cells.values()):
        return Labelling(cases, "folders", (CLASS_COLUMN,), (CLASS_COLUMN,))
    return Labelling(cases, "none", (), ())


def label_from_table(images: Mapping[str, ImageFacts], table: Table) -> Labelling:
    join = join_table(table, images)
    _refuse_mangled_patients(table, join)
    masks = _masks(table, join, images)
    images, fact_warnings = with_table_facts(images, table, join.rows)
    images = with_table_studies(images, table, join.rows)
    columns = tuple(column for column in table.columns if _may_hold_labels(column))
    cases = [
        _case(file, image, _merged(file, join, table))
        for file, image in images.items()
        if file not in masks
    ]
    cases = _with_study_patients(cases)
    label_columns = _label_columns(columns, cases)
    warnings = [*table.warnings, *fact_warnings, *_error_warnings(table, join, label_columns)]
    if join.unmatched:
        warnings.append(
            f"{count(len(join.unmatched), 'row')} of {table.name} matched no image, the first on "
            f"line {table.lines[min(join.unmatched)]}."
        )
    if join.by_slice:
        volumes = count(len(join.by_slice), "volume")
        warnings.append(f"Rows that name single slices label the whole of {volumes}. {BY_SLICE}")
    if without_row := len(cases) - len(join.rows):
        warnings.append(f"{count(without_row, 'image')} had no row in {table.name}.")
    return Labelling(
        cases,
        "table",
        columns,
        label_columns,
        vocabulary.JOIN_WORDS[join.field],
        [Excluded(file=file, reason=reason) for file, reason in masks.items()],
        warnings,
    )


def _case(file: str, image: ImageFacts, cells: dict[str, str]) -> Case:
    stated = cells.get(vocabulary.find_column(cells, vocabulary.PATIENT_COLUMNS) or "", "")
    # The table comes first: anonymisers give headers one id for all, or a new one for each study.
    patient = image.patient_id if vocabulary.is_unknown(stated) else stated
    if as_number(patient) and as_number(image.patient_id) == patient:
        patient = image.patient_id  # The same, with the zeros that a spreadsheet dropped.
    return Case(
        file=file,
        image=image,
        patient=patient or image.study_uid or image.accession or image.sha256,
        patient_known=bool(patient),
        split=cells.get(vocabulary.find_column(cells, vocabulary.SPLIT_COLUMNS) or "", ""),
        cells=cells,
    )


def _with_study_patients(cases: list[Case]) -> list[Case]:
    """The patient on a frontal film's row is also that of the lateral film, which has no row."""

    def study(case: Case) -> tuple[str, str]:
        return case.image.patient_id, case.image.study_uid or case.image.accession

    def is_stated(case: Case) -> bool:
        column = vocabulary.find_column(case.cells, vocabulary.PATIENT_COLUMNS)
        return column is not None and not vocabulary.is_unknown(case.cells[column])

    patients = defaultdict(set)
    for case in cases:
        if case.image.is_dicom and study(case)[1] and is_stated(case):
            patients[study(case)].add(case.patient)
    return [
        case.model_copy(update={"patient": min(named), "patient_known": True})
        if len(named := patients.get(study(case), ())) == 1
        else case
        for case in cases
    ]


def _refuse_mangled_patients(table: Table, join: Join) -> None:
    if name := vocabulary.find_column(table.columns, vocabulary.PATIENT_COLUMNS):
        column = table.column(name)
        for position in sorted(at for positions in join.rows.values() for at in positions):
            if lost_digits(column.texts[position]):
                raise mangled(column, position, "patient id")


def _merged(file: str, join: Join, table: Table) -> dict[str, str]:
    cells: dict[str, str] = {}
    positions = join.rows.get(file, [])
    remedy = BY_SLICE if file in join.by_slice else "Keep one of them."
    for position in positions:
        for column, texts in table.cells.items():
            if column == join.column or not (text := texts[position]):
                continue
            earlier = cells.setdefault(column, text)
            if not _agree(earlier, text) and not vocabulary.is_join_column(column):
                raise InputError(
                    f"Lines {table.lines[positions[0]]} and {table.lines[position]} of "
                    f"{table.name} are for the same image but disagree on '{column}' ('{earlier}' "
                    f"and '{text}'). {remedy}"
                )
    return cells


def _agree(one: str, other: str) -> bool:
    if one.casefold() == other.casefold():
        return True
    answer = vocabulary.yes_or_no(one)
    return answer is not None and answer == vocabulary.yes_or_no(other)


def _error_warnings(table: Table, join: Join, columns: tuple[str, ...]) -> list[str]:
    used = sorted({position for positions in join.rows.values() for position in positions})
    return [
        f"{column.title} has {count(len(errors), 'spreadsheet error')}, the first being "
        f"{column.quote(errors[0])}. They count as unknown."
        for column in map(table.column, columns)
        if (errors := [position for position in used if is_error(column.texts[position])])
    ]


def _masks(table: Table, join: Join, images: Mapping[str, ImageFacts]) -> dict[str, str]:
    finder = FileFinder([file for file in images if file not in join.rows])
    return {
        file: f"the table's column '{column}' names it as a mask"
        for column in table.columns
        if "mask" in name_key(column) or "segmentation" in name_key(column)
        for text in filter(None, table.cells[column])
        for file in finder.find(text)
    }


def _may_hold_labels(column: str) -> bool:
    others = vocabulary.PATIENT_COLUMNS | vocabulary.SPLIT_COLUMNS | vocabulary.DESCRIPTIVE_COLUMNS
    return not vocabulary.is_join_column(column) and name_key(column) not in others


def _label_columns(columns: tuple[str, ...], cases: list[Case]) -> tuple[str, ...]:
    """Those that look like labels before any model has said what it wants."""
    clear, possible = [], []
    for column in columns:
        texts = [case.cells[column] for case in cases if column in case.cells]
        answers = sum(vocabulary.yes_or_no(text) is not None for text in texts)
        if name_key(column) in vocabulary.CLASS_COLUMNS or 2 * answers > len(texts):
            clear.append(column)
        elif 0 < len(set(texts)) <= min(_MAX_CLASSES, len(texts) / 2):
            possible.append(column)
    return tuple(clear or possible)
