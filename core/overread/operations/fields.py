"""Request fields that several operations share, and how a field appears on the command line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from overread.domain.settings import Device


@dataclass(frozen=True)
class Argument:
    metavar: str | None = None
    positional: bool = False
    hidden: bool = False
    """Given by the window or the Python API only."""


def as_texts(given: object) -> object:
    """From Python, one number or text will do for a list of them."""
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [str(at) if isinstance(at, int | float) else at for at in items]


def _printable(name: str) -> str:
    if not (0 < len(name.strip()) <= 100 and name.isprintable()):
        raise ValueError("should be one line of 1 to 100 characters")
    return name.strip()


def _absolute(path: Path) -> Path:
    return path.expanduser().absolute()


UserPath = Annotated[Path, AfterValidator(_absolute)]
NewName = Annotated[str, AfterValidator(_printable), Field(description="the name to keep it under")]
ModelName = Annotated[str, Field(description="a model in the workspace, or NAME@1 for a version")]
ToolName = Annotated[str, AfterValidator(_printable), Field(description="a tool in the workspace")]
DataName = Annotated[str, Field(description="a data set in the workspace")]
Split = Annotated[
    str | None, Argument("NAME"), Field(description="use only the rows with this split")
]
Period = Annotated[str | None, Argument("FROM..TO")]
DeviceChoice = Annotated[
    Device | None, Field(description="where the model runs (default: as in the settings)")
]
