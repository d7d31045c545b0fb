from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from overread.audit.debate import debated
from overread.audit.llm_planner import plan_with_model
from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan
from overread.domain.record import Floats
from overread.jobs.job import Progress
from overread.jobs.language_orders import (
    CallModel,
    EmbedTexts,
    FetchLanguageModel,
    PlanWithModel,
    TryLanguageModel,
)
from overread.jobs.self_test_orders import AskLlama
from overread.language.embedder import Embedder
from overread.language.errors import LanguageModelUnavailable
from overread.language.runtime import LlamaModel, runtime_facts
from overread_models import embedder_files
from overread_models.downloads import fetch_language_model

_loaded: dict[tuple[Path, int], LlamaModel] = {}
_embedder = lru_cache(1)(Embedder)


def plan(order: PlanWithModel) -> Iterator[AuditPlan | str | Progress]:
    yield Progress("Loading the language model")
    try:
        model = _model(order.gguf)
        for step in plan_with_model(order.brief, model):
            if isinstance(step, tuple):
                yield Progress(*step)
            elif order.debate:
                yield Progress("Debating the plan")
                embedder = _embedder(order.embedder) if order.embedder else None
                yield debated(step, order.brief, model, embedder)
            else:
                yield step
    except LanguageModelUnavailable as cause:
        yield str(cause)


def call(order: CallModel) -> Iterator[Any]:
    yield getattr(_model(order.gguf), order.method)(*order.arguments)


def embed(order: EmbedTexts) -> Iterator[Floats]:
    yield _embedder(order.embedder)(order.texts)


def try_model(order: TryLanguageModel) -> Iterator[str]:
    try:
        with closing(LlamaModel(order.gguf)) as model:
            yield model.name
    except LanguageModelUnavailable as cause:
        raise InputError(str(cause)) from cause


def describe_runtime(order: AskLlama) -> Iterator[tuple[bool, tuple[str, ...]]]:
    yield runtime_facts()


def fetch(order: FetchLanguageModel) -> Iterator[Path | Progress]:
    steps = (
        embedder_files.fetch_embedder(order.folder)
        if order.name == embedder_files.FOLDER
        else fetch_language_model(order.name, order.folder)
    )
    for step in steps:
        yield Progress(*step) if isinstance(step, tuple) else step


def _model(gguf: Path) -> LlamaModel:
    """The old one is freed before another is loaded, as two may not fit."""
    key = (gguf, gguf.stat().st_mtime_ns if gguf.exists() else 0)
    if key not in _loaded:
        while _loaded:
            _loaded.popitem()[1].close()
        _loaded[key] = LlamaModel(gguf)
    return _loaded[key]
