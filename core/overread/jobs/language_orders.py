"""Orders for the language model and the embedder, which stay loaded in one worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from overread.domain.plan import AuditPlan, Brief
from overread.domain.record import Floats
from overread.jobs.order import Order

_POOL = "language"


@dataclass(frozen=True)
class PlanWithModel(Order[AuditPlan | str]):
    """Answers with the plan, or with the reason why the model gave none."""

    task = "overread.tasks.language:plan"
    pool = _POOL
    gguf: Path
    brief: Brief
    debate: bool
    embedder: Path | None


@dataclass(frozen=True)
class CallModel(Order[Any]):
    task = "overread.tasks.language:call"
    pool = _POOL
    gguf: Path
    method: Literal["ask", "weigh", "write", "shorten", "forget"]
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class EmbedTexts(Order[Floats]):
    task = "overread.tasks.language:embed"
    pool = _POOL
    embedder: Path
    texts: tuple[str, ...]


@dataclass(frozen=True)
class TryLanguageModel(Order[str]):
    task = "overread.tasks.language:try_model"
    own_process = True
    gguf: Path


@dataclass(frozen=True)
class FetchLanguageModel(Order[Path]):
    task = "overread.tasks.language:fetch"
    own_process = True
    uses_network = True
    name: str
    """Or "embedder"."""
    folder: Path
