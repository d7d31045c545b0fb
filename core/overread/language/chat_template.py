"""Turning messages into a prompt by the template that a GGUF carries."""

import re
from collections.abc import Iterable, Sequence
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from overread.language.errors import LanguageModelUnavailable
from overread.language.model import Message


class ChatTemplate:
    """The template is a program from a downloaded file, so it runs in a sandbox."""

    def __init__(self, source: str, special_tokens: Iterable[str], bos: str, eos: str) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        try:
            self._template = environment.from_string(source)
        except TemplateError as error:
            raise _unusable(error) from error
        self._variables = {
            "bos_token": bos,
            "eos_token": eos,
            "add_generation_prompt": True,
            "enable_thinking": False,
            "raise_exception": _raise_from_template,
        }
        markers = [re.escape(token) for token in special_tokens if token.strip()]
        self._special = re.compile("|".join(markers) or "(?!)")

    def render(self, messages: Sequence[Message]) -> str:
        turns = [Message(role, self._without_special_tokens(text)) for role, text in messages]
        try:
            return self._render(turns)
        except LanguageModelUnavailable:
            if len(turns) < 2 or turns[0].role != "system":
                raise
        # Some families refuse a system turn, and take their instructions in the first question.
        opening = Message("user", f"{turns[0].content}\n\n{turns[1].content}")
        return self._render([opening, *turns[2:]])

    def _render(self, turns: Sequence[Message]) -> str:
        try:
            prompt = self._template.render(
                messages=[turn._asdict() for turn in turns], **self._variables
            )
        except Exception as error:  # A template can raise whatever a Python expression can.
            raise _unusable(error) from error
        # Some templates open a thinking block whatever they are told.
        return f"{prompt}</think>\n\n" if prompt.rstrip().endswith("<think>") else prompt

    def _without_special_tokens(self, text: str) -> str:
        text = text.encode("utf-8", "replace").decode("utf-8")
        # Repeated, because taking one out can join the halves of another.
        while (cleaned := self._special.sub("", text)) != text:
            text = cleaned
        return text


def _raise_from_template(message: str) -> NoReturn:
    raise TemplateError(message)


def _unusable(error: Exception) -> LanguageModelUnavailable:
    return LanguageModelUnavailable(
        f"The language model's chat template cannot be used ({error}). "
        "Install another model with `overread assistant install`."
    )
