"""The language model and the retrieval that a turn uses, and which of them were to be had."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from overread.assistant.routing import Router
from overread.jobs.job import Job
from overread.jobs.workers import Workers
from overread.language.errors import LanguageModelUnavailable
from overread.language.model import LanguageModel
from overread.language.remote import Line, RemoteEmbedder, RemoteModel
from overread.operations.assistant import NO_EMBEDDER, chosen_assistant
from overread.operations.operation import Context
from overread_models.embedder_files import TOKENIZER

Thought = TypeVar("Thought")


class Minds:
    def __init__(self, context: Context) -> None:
        status, self._line = chosen_assistant(context), Line(context.workers, context.job)
        self._notes: list[str] = []
        self.model: LanguageModel | None = None
        if status.path and not status.unavailable:
            self.model = RemoteModel(self._line, status.path)
        else:
            self._notes.append(f"{status.unavailable} Requests are matched to examples.")
        try:
            self.router = _router(context.workers, status.embedder)
        except LanguageModelUnavailable as cause:
            self.router = _router(context.workers, None)
            self._notes.append(f"{cause} Requests are matched by their words alone.")
        self._notes += [NO_EMBEDDER] * (self.model is not None and status.embedder is None)

    @property
    def notes(self) -> tuple[str, ...]:
        restarted = "The language model's process crashed, and was started again."
        return (*[restarted] * bool(self._line.restarts and self.model), *self._notes)

    def consult(self, think: Callable[[LanguageModel | None], Thought]) -> Thought:
        try:
            return think(self.model)
        except LanguageModelUnavailable as cause:
            self.model = None
            self._notes.append(f"{cause} This reply was made without it.")
            return think(None)


@lru_cache(1)
def _router(workers: Workers, embedder: Path | None) -> Router:
    """It outlasts any one job, so it has a line of its own."""
    if embedder is None:
        return Router(None)
    embed = RemoteEmbedder(Line(workers, Job()), embedder)
    embed(["Loaded first, so that a damaged file is named."])
    tokenizer = json.loads((embedder / TOKENIZER).read_text(encoding="utf-8"))
    return Router(embed, frozenset(tokenizer["model"]["vocab"]))
