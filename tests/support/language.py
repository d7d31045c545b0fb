"""Language models for tests: a real one, and one whose replies are scripted."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

from overread.language.model import Message
from overread.language.schema import OneOf, ReplySchema, read_reply
from overread_models.downloads import fetch_language_model
from overread_models.embedder_files import fetch_embedder
from overread_models.errors import ModelError


def small_gguf() -> Path:
    """With its embedder, downloaded once per user. Skips the test where it cannot be had."""
    if find_spec("llama_cpp") is None:
        pytest.skip("llama-cpp-python is not installed.")
    outcome = _fetch_small()
    if isinstance(outcome, str):
        pytest.skip(outcome)
    return outcome


@cache
def _fetch_small() -> Path | str:
    try:
        folder = platformdirs.user_cache_path("overread-tests")
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "fetching.lock"):
            *_, path = fetch_language_model("small", folder)
            list(fetch_embedder(folder))
    except ModelError as error:
        return str(error)
    assert isinstance(path, Path)
    return path


class ScriptedModel:
    """Sure of an answer where `answers` has one for a question that holds the cue.

    Otherwise it is unsure, and leans slightly to later options once the question says something.
    """

    name = "scripted"

    def __init__(self, answers: dict[tuple[str, str], str] | None = None) -> None:
        self.answers = answers or {}
        self.offered: dict[str, set[str]] = defaultdict(set)

    def ask(self, messages: Sequence[Message], schema: ReplySchema) -> dict[str, str]:
        ((name, field),) = schema.items()
        default = field.options[0] if isinstance(field, OneOf) else ""
        return read_reply(json.dumps({name: self._answer(name, messages) or default}), schema)

    def weigh(self, messages: Sequence[Message], field: str, choice: OneOf) -> dict[str, float]:
        self.offered[field].update(choice.options)
        answer = self._answer(field, messages)
        lean = len(messages[-1].content) / 10_000
        weights = {
            option: 1000 if option == answer else 1 + lean * at
            for at, option in enumerate(choice.options)
        }
        total = sum(weights.values())
        return {option: math.log(weight / total) for option, weight in weights.items()}

    def write(self, messages: Sequence[Message], tokens: int) -> str:
        return self._answer("write", messages) or ""

    def shorten(self, text: str, tokens: int) -> str:
        return text[: 4 * tokens]

    def forget(self) -> None:
        pass

    def _answer(self, field: str, messages: Sequence[Message]) -> str | None:
        for (kind, cue), answer in self.answers.items():
            if kind == field and cue in messages[-1].content:
                return answer
        return None
