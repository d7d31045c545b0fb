"""What to do after a call that failed. The model is shown the fault, and picks among safe ways."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from overread.assistant.skills import Skill, skills
from overread.language.choosing import opinion
from overread.language.model import LanguageModel
from overread.language.retrieval import words_of
from overread_resources import read_toml

_ASKABLE = ("model", "data", "tool", "case", "name", "file", "folder", "out", "split", "table")


@dataclass(frozen=True)
class WayOn:
    kind: Literal["ask", "instead", "stop"]
    what: str = ""
    """The argument to ask for, or the skill to try."""
    by_model: bool = False


def way_on(
    skill: Skill,
    arguments: Mapping[str, Any],
    fault: str,
    vocabulary: Container[str],
    model: LanguageModel | None,
) -> WayOn:
    prompt = read_toml("prompts/assistant.toml")["setback"]
    ways: dict[str, WayOn] = {}
    if blamed := _blamed(arguments, fault):
        ways["ask"] = WayOn("ask", blamed)
    if skill.instead:
        ways["instead"] = WayOn("instead", skill.instead)
    if len(ways) < 2 or model is None:
        return next(iter(ways.values()), WayOn("stop"))
    answers = {"ask": f"ask for another {blamed}", "instead": skills()[ways["instead"].what].does}
    examples = {answer: prompt[kind] for kind, answer in answers.items()}
    said = opinion(model, prompt["instruction"], "next", examples, observation(fault, vocabulary))
    best = max(answers, key=lambda kind: said.get(answers[kind], 0.0))
    return WayOn(ways[best].kind, ways[best].what, by_model=bool(said))


def observation(fault: str, vocabulary: Container[str]) -> str:
    """A message can quote a header or a path, so only the product's own words are kept."""
    unquoted = re.sub(r"(?<!\w)['\"“`].*?['\"”`](?!\w)|\S*[\\/.]\w\S*", " ", fault)
    return " ".join(word for word in words_of(unquoted) if word in vocabulary and word.isalpha())


def _blamed(arguments: Mapping[str, Any], fault: str) -> str | None:
    """The argument whose value is said not to exist, or to be taken."""
    first = fault.partition(". ")[0]
    if not re.search(r"\b(no|not|already)\b", first):
        return None
    places = {at: first.rfind(str(arguments[at])) for at in _ASKABLE if at in arguments}
    return max((at for at in places if places[at] >= 0), key=places.__getitem__, default=None)
