"""What can be asked of an acceptance test."""

import math
from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field

from overread.domain.criteria import known_finding, read_amount
from overread.domain.decline import ChosenBy
from overread.domain.errors import InputError
from overread.operations.fields import Argument, ToolName, UserPath, as_texts
from overread.operations.reports import ReportOptions

Requirements = Annotated[
    tuple[str, ...], BeforeValidator(as_texts), Argument("'[FINDING:]METRIC>=X'")
]
ByFinding = Annotated[tuple[str, ...], BeforeValidator(as_texts), Argument("[FINDING=]X")]


class Accept(ReportOptions):
    tool: ToolName
    labels: Annotated[UserPath | None, Argument("TABLE")] = Field(
        None, description="the truth for each study (default: the tool's stored labels)"
    )
    sheet: str | None = Field(None, description="the workbook's sheet that holds the labels")
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="the column that holds the labels (default: found by name)"
    )
    chosen_by: ChosenBy | None = Field(
        None,
        description="how the labelled studies were chosen: 'flag' if all, at random or by the "
        "tool's flag; 'truth' if because the answer was known, as in a case-control set",
    )
    require: Requirements = Field(
        (), description="a criterion, in quotes (default: those fixed with `criteria set`)"
    )
    threshold: ByFinding = Field((), description="flag scores of this or more, for this run only")
    prevalence: ByFinding = Field(
        (), description="the local share of studies with the finding (default: as in the labels)"
    )
    studies_per_day: float | None = Field(
        None, gt=0, le=1e7, description="the local volume (default: from the dated results)"
    )
    subgroup: Annotated[tuple[str, ...], BeforeValidator(as_texts), Argument("COLUMN")] = Field(
        (), description="also divide the studies by this column of the label table"
    )
    tool_version: Annotated[str | None, Argument("V")] = Field(
        None, description="the version to test, or 'all' (default: the latest)"
    )
    compare: Annotated[str | None, Argument("V2")] = Field(
        None, description="another version, or another tool, to compare on the same studies"
    )
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="also write a signed PDF report"
    )
    no_images: Annotated[bool, Argument(hidden=True)] = False

    def thresholds(self, findings: Sequence[str]) -> dict[str, float]:
        return _by_finding("threshold", self.threshold, findings)

    def prevalences(self, findings: Sequence[str]) -> dict[str, float]:
        shares = _by_finding("prevalence", self.prevalence, findings)
        if not all(0 < share < 1 for share in shares.values()):
            raise InputError("A prevalence lies between 0 and 1. Write it as 0.02 or 2%.")
        return shares


def _by_finding(noun: str, texts: Sequence[str], findings: Sequence[str]) -> dict[str, float]:
    given: dict[str | None, float] = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        if (amount := _number(number)) is None:
            raise InputError(f"'{text}' is not a {noun}. Write a number, or FINDING=NUMBER.")
        finding = known_finding(name.strip(), findings) if name else None
        if given.setdefault(finding, amount) != amount:
            raise InputError(f"The {noun} is given twice, differently. Keep one.")
    chosen = {finding: given.get(finding, given.get(None)) for finding in findings}
    return {finding: amount for finding, amount in chosen.items() if amount is not None}


def _number(text: str) -> float | None:
    try:
        return amount if math.isfinite(amount := float(text)) else None
    except ValueError:
        return read_amount(text)
