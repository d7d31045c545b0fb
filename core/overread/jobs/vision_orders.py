"""Orders for a language model that sees."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.sources import Source
from overread.jobs.order import Order


@dataclass(frozen=True)
class DraftAnswer(Order[str]):
    task = "overread.tasks.vision:draft_answer"
    own_process = True
    gguf: Path
    projector: Path
    question: str
    source: Source | None
    """None shows it a grey square, to learn whether it runs at all."""
    slice: int | None = None
