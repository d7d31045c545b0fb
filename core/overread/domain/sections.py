"""A titled table of words, which the terminal, the window and a report each set in their way."""

from collections.abc import Sequence
from dataclasses import dataclass

from overread.domain.audit import Verdict
from overread.domain.palette import VERDICT_SIGNS


@dataclass(frozen=True)
class Cell:
    text: str
    verdict: Verdict | None = None

    def __str__(self) -> str:
        return f"{VERDICT_SIGNS[self.verdict]} {self.text}" if self.verdict else self.text


@dataclass(frozen=True)
class Section:
    title: str
    header: tuple[str, ...]
    shares: tuple[float, ...]
    """The columns' relative widths."""
    rows: Sequence[Sequence[str | Cell]]
    caption: str = ""
