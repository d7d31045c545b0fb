"""What the rest of Overread may ask of a language model."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from overread.language.schema import OneOf, ReplySchema


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class LanguageModel(Protocol):
    @property
    def name(self) -> str: ...

    def ask(self, messages: Sequence[Message], schema: ReplySchema) -> dict[str, str]:
        """A reply that fits the schema. Raises UnusableReply when there is none."""

    def weigh(self, messages: Sequence[Message], field: str, choice: OneOf) -> dict[str, float]:
        """The log probability of each reply that the schema {field: choice} allows."""

    def write(self, messages: Sequence[Message], tokens: int) -> str:
        """Free text, up to its first line break. Check it before anyone reads it."""

    def shorten(self, text: str, tokens: int) -> str:
        """The start of the text that fits in so many tokens."""

    def forget(self) -> None:
        """Drop cached prompts, so that what follows does not depend on what came before."""
