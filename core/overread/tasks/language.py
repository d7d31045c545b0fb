from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from overread.audit.llm_planner import plan_with_model
from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan
from overread.jobs.job import Progress
from overread.jobs.tasks import FetchLanguageModel, PlanWithModel, TryLanguageModel
from overread.language.errors import LanguageModelUnavailable
from overread.language.runtime import LlamaModel
from overread_models.downloads import fetch_language_model


def plan(order: PlanWithModel) -> Iterator[AuditPlan | str | Progress]:
    yield Progress("Loading the language model")
    try:
        with closing(LlamaModel(order.gguf)) as model:
            for step in plan_with_model(order.brief, model):
                yield Progress(*step) if isinstance(step, tuple) else step
    except LanguageModelUnavailable as cause:
        yield str(cause)


def try_model(order: TryLanguageModel) -> Iterator[str]:
    try:
        with closing(LlamaModel(order.gguf)) as model:
            yield model.name
    except LanguageModelUnavailable as cause:
        raise InputError(str(cause)) from cause


def fetch(order: FetchLanguageModel) -> Iterator[Path | Progress]:
    for step in fetch_language_model(order.name, order.folder):
        yield Progress(*step) if isinstance(step, tuple) else step
