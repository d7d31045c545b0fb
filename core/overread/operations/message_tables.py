"""HL7 v2 messages and DICOM structured reports, as a table with a row for each finding."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.messages import FindingCodes
from overread.feeds.messages.kinds import START_BYTES, kind_of
from overread.imaging.faults import ImageFault
from overread.imaging.files import Files, named_as_archive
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
    raise InputError(f"{path} holds messages, which this version does not read.")


def _is_message(files: Files, path: Path) -> bool:
    try:
        with files.open(path) as stream:
            return kind_of(stream.read(START_BYTES)) is not None
    except (ImageFault, OSError):
        return False
