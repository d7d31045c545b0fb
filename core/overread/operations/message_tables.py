"""HL7 v2 messages and DICOM structured reports, as a table with a row for each finding."""

import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from overread.domain.cases import Excluded
from overread.domain.messages import FindingCodes, Harvest
from overread.feeds.messages.kinds import START_BYTES, kind_of
from overread.feeds.messages.tabulating import COLUMNS, tabulate
from overread.imaging.faults import ImageFault
from overread.imaging.files import Files, named_as_archive
from overread.operations.file_list import FileList, list_files
from overread.operations.message_files import gather
from overread.operations.operation import Context
from overread.store.tool_files import ToolFile
from overread.tables.table import Table

_CODES = "finding codes"


@dataclass(frozen=True)
class MessageTable:
    table: Table
    """Oldest first. `lines` counts the rows from 1, so line n came from `origins[n - 1]`."""
    origins: Sequence[str]
    refused: list[Excluded]
    skipped: list[Excluded]
    codes: FindingCodes

    def remember_codes(self, file: ToolFile) -> None:
        """Call it when storing the rows, so that a code keeps its name in later imports."""
        file.put(_CODES, self.codes)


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


def read_messages(context: Context, path: Path, tool: str = "") -> MessageTable:
    """Give `tool`, new or not: a report of "no findings" speaks of the findings that it has."""
    listed = list_files(context, path)
    return read_message_files(context, listed, path.name, tool)


def read_message_files(context: Context, listed: FileList, name: str, tool: str) -> MessageTable:
    harvest = Harvest(refused=[*listed.refused], skipped=[*listed.skipped])
    gather(context, listed.folder, listed.files, harvest)
    context.job.report("Sorting the results")
    findings: tuple[str, ...] = ()
    codes = FindingCodes()
    if known := context.workspace.tool_files.find(tool):
        findings = (*known.holdings.findings, *known.profile.findings)
        with context.workspace.tool_files.reading(tool) as file:
            codes = file.record(_CODES, FindingCodes) or codes
    made = tabulate(harvest, findings, codes)
    cells: dict[str, list[str]] = {column: [] for column in COLUMNS}
    digest = hashlib.sha256()
    for row in made.rows:
        texts = row.cells()
        digest.update("\0".join(texts.values()).encode(errors="replace"))
        for column, text in texts.items():
            cells[column].append(sys.intern(text))
    lines = range(1, len(made.rows) + 1)
    table = Table(name, digest.hexdigest(), lines, cells, tuple(made.warnings))
    origins = [row.report.origin for row in made.rows]
    return MessageTable(table, origins, harvest.refused, harvest.skipped, made.codes)


def _is_message(files: Files, path: Path) -> bool:
    try:
        with files.open(path) as stream:
            return kind_of(stream.read(START_BYTES)) is not None
    except (ImageFault, OSError):
        return False
