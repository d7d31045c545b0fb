from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from overread.domain.imports import DayOrder, Layout, Mark, Repeats
from overread.operations.fields import Argument, NewName, ToolName, UserPath, as_texts
from overread.operations.operation import Request


def _texts(given: Any) -> Any:
    """From Python, one value or a dictionary does as well as a list of NAME=VALUE."""
    if isinstance(given, dict):
        return [f"{name}={value}" for name, value in given.items()]
    return as_texts(given)


_Texts = BeforeValidator(_texts)


class ImportTable(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(
        description="a CSV or XLSX table, or a folder of them"
    )
    tool: ToolName = Field(description="the tool's name; it is created if it is new")
    map: Annotated[tuple[str, ...], _Texts, Argument("FIELD=COLUMN")] = Field(
        (), description="the column that holds a field, such as accession=ACC; it is remembered"
    )
    ignore: Annotated[tuple[str, ...], _Texts, Argument("COLUMN")] = Field(
        (), description="a column to leave out; it is remembered"
    )
    date_order: DayOrder | None = Field(None, description="how to read 01/02/2024")
    sheet: Annotated[str | None, Argument("NAME")] = Field(
        None, description="the workbook's sheet, where several hold data"
    )
    as_written: bool = Field(
        False, description="take accession numbers that seem to have lost zeros or become dates"
    )
    dry_run: bool = Field(False, description="show how the file would be read, and store nothing")

    def layout(self, mapping: dict[str, str]) -> Layout:
        return Layout(
            mapping=mapping, ignored=self.ignore, date_order=self.date_order, sheet=self.sheet
        )


class ImportResults(ImportTable):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(
        description="a CSV or XLSX table, HL7 messages or DICOM SR, or a folder of one kind"
    )
    threshold: Annotated[tuple[str, ...], _Texts, Argument("[FINDING=]X")] = Field(
        (), description="a score at or above this is a flag; it is remembered"
    )
    finding: NewName | None = Field(None, description="the finding of a table that names none")
    decimal_mark: Mark | None = Field(None, description="how to read a score such as 1,250")
    repeats: Repeats | None = Field(
        None, description="whether a study's rows correct each other, or are its images or lesions"
    )

    def layout(self, mapping: dict[str, str]) -> Layout:
        said = {"decimal_mark": self.decimal_mark, "repeats": self.repeats}
        return super().layout(mapping).model_copy(update=said)


class ImportExams(ImportTable):
    positives_only: bool = Field(
        False, description="the tool sends only positives, so a listed exam without one is negative"
    )
