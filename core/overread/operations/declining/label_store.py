"""Reading and writing a tool's labels, and reading a table of them."""

from pathlib import Path

from overread.decline.labels import Changes, Judged, Origins, merge
from overread.domain.errors import InputError
from overread.domain.inventory import Tool
from overread.domain.results import Labels, Results
from overread.monitor.denominator import with_exams
from overread.store.tool_files import ToolFile
from overread.tables.reader import read_table
from overread.tables.study_keys import is_study_column, study_keys
from overread.tables.study_labels import StudyLabels, read_study_labels
from overread.tables.vocabulary import WEAK_JOIN_COLUMNS
from overread_models.card import name_key


def stored_labels(file: ToolFile) -> Judged:
    return Judged.of(file.table("labels", Labels), file.table("label_origins", Origins))


def merge_labels(file: ToolFile, later: Judged, results: Results) -> tuple[Judged, Changes]:
    """`results` give the spelling of studies and findings."""
    merged, changes = merge(stored_labels(file).spelt_as(results), later)
    if changes.anything:
        labels, origins = merged.parts()
        file.write("labels", labels)
        file.write("label_origins", origins)
    return merged, changes


def known_studies(file: ToolFile) -> Results:
    """Unlike `tool_results`, it does not mind a tool that is not yet ready to be counted."""
    only = file.profile().positives_only
    return with_exams(file.results().standing(), file.exams().standing(), positives_only=only)


def read_labels(
    path: Path, tool: Tool, results: Results, sheet: str | None, column: str | None
) -> StudyLabels:
    """Also a table that comes before all of its results, which the reader alone would refuse."""
    findings = results.finding.used() or list(tool.profile.findings)
    if not findings:
        raise InputError(
            f"'{tool.name}' has no results and lists no findings, so its labels cannot be told "
            "apart. Import some results, or name its findings in its record."
        )
    try:
        return read_study_labels(path, results, sheet, column)
    except InputError:
        if not (coming := _coming_studies(path, results, sheet)):
            raise
    expected = Results.build(
        accession=[*coming, *coming[:1] * len(findings)],
        finding=[*findings[:1] * len(coming), *findings],
    )
    return read_study_labels(path, Results.joined([results, expected]), sheet, column)


def _coming_studies(path: Path, results: Results, sheet: str | None) -> list[str]:
    """The studies of a table that names none of the known ones."""
    try:
        table = read_table(path, is_study_column, "", sheet)
    except InputError:
        return []
    try:
        study_keys(table, results.accession.used())
    except InputError:
        keys = [name for name in table.columns if is_study_column(name)]
        best = min(
            keys, key=lambda at: ("acc" not in name_key(at), name_key(at) in WEAK_JOIN_COLUMNS)
        )
        return list(filter(None, table.cells[best]))
    return []
