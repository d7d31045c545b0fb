"""The language model and the embedder, as the process that must not load them sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from overread.domain.errors import WorkerCrashed
from overread.domain.record import Floats
from overread.jobs.job import Job
from overread.jobs.language_orders import CallModel, EmbedTexts
from overread.jobs.order import Item, Order
from overread.jobs.workers import Workers
from overread.language.errors import LanguageModelUnavailable
from overread.language.model import Message
from overread.language.schema import OneOf, ReplySchema

CRASHED = (
    "The language model crashed. It may be too large for this computer's memory, or "
    "llama.cpp may have been built for another processor."
)


@dataclass
class Line:
    """To the worker. No order depends on an earlier one, so a crash costs only a reload."""

    workers: Workers
    job: Job
    restarts: int = field(default=0, init=False)

    def ask(self, order: Order[Item]) -> Item:
        try:
            return self.workers.ask(order, self.job)
        except WorkerCrashed:
            self.restarts += 1
        try:
            return self.workers.ask(order, self.job)
        except WorkerCrashed as crash:
            raise LanguageModelUnavailable(CRASHED) from crash


@dataclass(frozen=True)
class RemoteEmbedder:
    line: Line
    folder: Path

    def __call__(self, texts: Sequence[str]) -> Floats:
        return self.line.ask(EmbedTexts(self.folder, tuple(texts)))


@dataclass(frozen=True)
class RemoteModel:
    line: Line
    gguf: Path

    @property
    def name(self) -> str:
        return self.gguf.stem

    def ask(self, messages: Sequence[Message], schema: ReplySchema) -> dict[str, str]:
        return dict(self._call("ask", messages, schema))

    def weigh(self, messages: Sequence[Message], field: str, choice: OneOf) -> dict[str, float]:
        return dict(self._call("weigh", messages, field, choice))

    def write(self, messages: Sequence[Message], tokens: int) -> str:
        return str(self._call("write", messages, tokens))

    def shorten(self, text: str, tokens: int) -> str:
        return str(self._call("shorten", text, tokens))

    def forget(self) -> None:
        self._call("forget")

    def _call(self, method: Any, *arguments: Any) -> Any:
        return self.line.ask(CallModel(self.gguf, method, arguments))
