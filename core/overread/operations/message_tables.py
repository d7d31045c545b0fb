"""HL7 v2 messages and DICOM structured reports, as a table with a row for each finding."""

import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from overread.domain.cases import Excluded
from overread.domain.columns import Coded
from overread.domain.messages import FindingCodes, Harvest
from overread.domain.record import Record
from overread.domain.results import FAILED
from overread.feeds.entries import CANCELLED, PRELIMINARY
from overread.feeds.messages.choices import check_used, read_choices, renamed, still_reported
from overread.feeds.messages.kinds import START_BYTES, kind_of
from overread.feeds.messages.legend import Legend, legend_of
from overread.feeds.messages.precedence import Held, by_stage, left_standing
from overread.feeds.messages.tabulating import COLUMNS, Row, tabulate
from overread.imaging.faults import ImageFault
from overread.imaging.files import Files, named_as_archive
from overread.operations.file_list import FileList, list_files
from overread.operations.message_files import gather
from overread.operations.operation import Context
from overread.operations.results import ledger
from overread.operations.results.requests import ImportResults
from overread.store.tool_files import ToolFile
from overread.tables.table import Table

_CODES = "finding codes"


class _Learnt(Record):
    number: int
    codes: FindingCodes


@dataclass(frozen=True)
class MessageTable:
    table: Table
    """Oldest first. `lines` counts the rows from 1, so line n came from `origins[n - 1]`."""
    origins: Sequence[str]
    refused: list[Excluded]
    skipped: list[Excluded]
    codes: FindingCodes
    legend: Legend
    new_findings: Sequence[str]

    def remember_codes(self, file: ToolFile) -> None:
        """Call it when storing the rows, before their import enters the ledger."""
        if self.codes != _codes(file):
            number = len(ledger.past_imports(file)) + 1
            file.put(_CODES, _Learnt(number=number, codes=self.codes), key=str(number))


def is_messages(path: Path) -> bool:
    """Whether a file is HL7 or DICOM, or a folder or zip archive holds such a file."""
    if path.is_dir():
        inside = (Path(parent, name) for parent, _, names in os.walk(path) for name in names)
        return any(is_messages(each) for each in inside)
    try:
        with Files() as files:
            if not named_as_archive(path):
                return _is_message(files, path)
            return any(_is_message(files, path / name) for name in files.list_archive(path).files)
    except ImageFault:
        return False


def read_messages(
    context: Context, request: ImportResults, listed: FileList | None = None
) -> MessageTable:
    """`listed` has some of the files of the request's folder, in place of all."""
    name, listed = request.file.name, listed or list_files(context, request.file)
    given = read_choices(request.map, request.ignore, request.finding)
    findings, codes = _recall(context, request.tool)
    codes = codes.model_copy(update={"choices": given.over(codes.choices)})
    harvest = Harvest(refused=[*listed.refused], skipped=[*listed.skipped])
    gather(context, listed.folder, listed.files, codes.choices, harvest)
    context.job.report("Sorting the results")
    harvest.reports = [renamed(report, codes.choices) for report in harvest.reports]
    check_used(given, harvest.reports, name)
    meant = [request.finding] if request.finding else still_reported(findings, codes)
    made = tabulate(harvest, meant, codes)
    held = _held(context, request.tool, made.rows) if findings else {}
    rows, warnings = by_stage(made.rows, held), (*made.warnings, *left_standing(made.rows, held))
    cells: dict[str, list[str]] = {column: [] for column in COLUMNS}
    digest = hashlib.sha256()
    for row in rows:
        texts = row.cells()
        digest.update("\0".join(texts.values()).encode(errors="replace"))
        for column, text in texts.items():
            cells[column].append(sys.intern(text))
    return MessageTable(
        Table(name, digest.hexdigest(), range(1, len(rows) + 1), cells, warnings),
        [row.report.origin for row in rows],
        harvest.refused,
        harvest.skipped,
        made.codes,
        legend_of(rows, made.reports, codes.choices),
        [at for at in dict.fromkeys(cells["finding"]) if at not in findings],
    )


def _recall(context: Context, tool: str) -> tuple[list[str], FindingCodes]:
    """A report of "no findings" speaks of the findings that the tool has."""
    if (known := context.workspace.tool_files.find(tool)) is None:
        return [], FindingCodes()
    with context.workspace.tool_files.reading(tool) as file:
        return [*known.holdings.findings, *known.profile.findings], _codes(file)


def _codes(file: ToolFile) -> FindingCodes:
    """What an import learnt is forgotten when it is undone."""
    undone = {entry.number for entry in ledger.past_imports(file) if entry.undone_at}
    standing = [at.codes for at in file.records(_CODES, _Learnt) if at.number not in undone]
    return standing[-1] if standing else FindingCodes()


def _held(context: Context, tool: str, rows: Sequence[Row]) -> Held:
    with context.workspace.tool_files.reading(tool) as file:
        stored = ledger.read_entries(file, "results")
    is_named = stored.accession.codes_in(Coded.of(row.key[0] for row in rows)) >= 0
    is_result = (stored.stage != CANCELLED) & (stored.status != FAILED) & (stored.issued > 0)
    held = stored[is_named & is_result & (stored.replaced_by == 0)]
    keys = zip(held.accession.texts(), held.finding.texts(), held.version.texts(), strict=True)
    stands = zip((held.stage - PRELIMINARY).tolist(), held.issued.tolist(), strict=True)
    return dict(zip(keys, stands, strict=True))


def _is_message(files: Files, path: Path) -> bool:
    try:
        with files.open(path) as stream:
            return kind_of(stream.read(START_BYTES)) is not None
    except (ImageFault, OSError):
        return False
