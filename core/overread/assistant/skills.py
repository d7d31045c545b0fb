"""What the assistant can do, and how arguments are put in words, read from the resources."""

from collections.abc import Mapping
from functools import cache

from pydantic import Field

from overread.domain.conversation import Specialist
from overread.domain.record import Record
from overread_resources import read_toml


class Skill(Record):
    name: str
    specialist: Specialist
    does: str
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    kinds: dict[str, str] = Field(default_factory=dict, alias="as")
    changes: bool = False
    final: bool = False
    instead: str | None = None
    first: str | None = None
    """None for a command. Empty for a wish that is answered without one."""

    def kind_of(self, field: str) -> str:
        return self.kinds.get(field, field)


class Phrases(Record):
    alike: tuple[tuple[str, ...], ...]
    plain: frozenset[str]
    verbs: str
    suffixes: dict[str, tuple[str, ...]]
    values: dict[str, tuple[str, ...]]
    flags: dict[str, str]
    choices: dict[str, dict[str, str]]
    shifts: dict[str, str]
    metrics: dict[str, str]


@cache
def skills() -> Mapping[str, Skill]:
    return {
        name: Skill.model_validate(entry | {"name": name, "specialist": specialist})
        for specialist, own in read_toml("catalogue/skills.toml").items()
        for name, entry in own.items()
    }


@cache
def phrases() -> Phrases:
    return Phrases(**read_toml("catalogue/phrases.toml"))
