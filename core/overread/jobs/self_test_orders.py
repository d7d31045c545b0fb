from dataclasses import dataclass
from pathlib import Path

from overread.domain.self_test import Gpus
from overread.jobs.order import Order


@dataclass(frozen=True)
class Capabilities:
    devices: tuple[str, ...]
    decoders: dict[str, bool]
    gpus: Gpus


@dataclass(frozen=True)
class ListCapabilities(Order[Capabilities]):
    task = "overread.tasks.capabilities:list_capabilities"


@dataclass(frozen=True)
class AskLlama(Order[tuple[bool, tuple[str, ...]]]):
    """Whether it sees a GPU, and what it was compiled for."""

    task = "overread.tasks.language:describe_runtime"
    own_process = True


@dataclass(frozen=True)
class TryPart(Order[str]):
    """Answers with what it did, or fails."""

    task = "overread.tasks.self_test:try_part"
    part: str
    path: Path | None = None


@dataclass(frozen=True)
class TryLanguagePart(TryPart):
    own_process = True
