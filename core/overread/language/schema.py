"""The shape of a reply: one flat JSON object, each field a choice or a short text."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from overread.language.errors import UnusableReply


@dataclass(frozen=True)
class OneOf:
    options: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.options:
            raise ValueError("A choice needs at least one option.")

    @property
    def longest(self) -> int:
        return max(len(json.dumps(option)) for option in self.options)

    def json_schema(self) -> dict[str, object]:
        return {"enum": list(self.options)}

    def allows(self, value: object) -> bool:
        return value in self.options


@dataclass(frozen=True)
class Text:
    longest: int

    def json_schema(self) -> dict[str, object]:
        return {"type": "string", "maxLength": self.longest}

    def allows(self, value: object) -> bool:
        return isinstance(value, str) and len(value) <= self.longest


ReplySchema = Mapping[str, OneOf | Text]


def json_schema(schema: ReplySchema) -> dict[str, object]:
    return {
        "type": "object",
        "properties": {name: field.json_schema() for name, field in schema.items()},
        "required": list(schema),
        "additionalProperties": False,
    }


def token_allowance(schema: ReplySchema) -> int:
    """Enough for the longest reply, even at one token a character."""
    return 4 + sum(len(name) + field.longest + 10 for name, field in schema.items())


def read_reply(text: str, schema: ReplySchema) -> dict[str, str]:
    """The grammar should make this check needless, but nothing downstream relies on that."""
    try:
        reply = json.loads(text, strict=False)
    except ValueError as error:
        raise UnusableReply("its reply was not complete JSON") from error
    if not isinstance(reply, dict) or reply.keys() != schema.keys():
        raise UnusableReply("its reply did not have the fields that were asked for")
    for name, field in schema.items():
        if not field.allows(reply[name]):
            raise UnusableReply(f"its reply gave a {name} that was not on offer")
    return reply
