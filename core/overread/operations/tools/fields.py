"""What people type about a tool, checked on entry."""

import re
import unicodedata
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from overread.operations.fields import Argument, ToolName

EARLIEST, LATEST = date(1990, 1, 1), date(2099, 12, 31)
LONGEST_LINE, LONGEST_PASSAGE = 200, 4000


def iso_date(value: object) -> date:
    """No other spelling, since 03/04/2025 is two different days."""
    text = str(value).strip()
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text, re.ASCII):
        raise ValueError("should be a date written as year-month-day, such as 2025-03-31")
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"there is no day {text}; write it as year-month-day") from None
    if not EARLIEST <= day <= LATEST:
        raise ValueError(f"should lie between {EARLIEST.year} and {LATEST.year}")
    return day


def _passage(text: str, longest: int = LONGEST_PASSAGE) -> str:
    plain = "\n".join(text.strip().splitlines())
    if len(plain) > longest:
        raise ValueError(f"should have at most {longest:,} characters")
    if any(unicodedata.category(at) in ("Cc", "Cs") and at not in "\n\t" for at in plain):
        raise ValueError("holds a character that cannot be shown; retype it")
    return plain


def _line(text: str) -> str:
    return _passage(" ".join(text.split()), LONGEST_LINE)


IsoDate = Annotated[date, BeforeValidator(iso_date)]
Line = Annotated[str, AfterValidator(_line)]
Passage = Annotated[str, AfterValidator(_passage)]
NamedTool = Annotated[
    ToolName, Argument("NAME", positional=True), Field(description="the tool's name")
]
