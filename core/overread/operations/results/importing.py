from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.imports import Imported
from overread.operations.fields import Argument, ToolName, UserPath
from overread.operations.operation import Context, Request, operation


class ImportResults(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)]
    tool: ToolName
    dry_run: bool = Field(False, description="show how the file would be read, and store nothing")


@operation("results import", recorded=True)
def import_results(context: Context, request: ImportResults) -> Imported:
    """Import a tool's results from a table, HL7 messages or DICOM structured reports."""
    raise InputError("Tables of results cannot be read yet.")
