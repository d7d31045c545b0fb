"""What is still unknown about where a model is used, and how the answers join its description."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from overread.assistant import terms
from overread_resources import read_toml


@dataclass(frozen=True)
class Question:
    topic: str
    text: str
    options: tuple[str, ...]


def next_question(known: set[str], description: str, answers: Mapping[str, str]) -> Question | None:
    for topic, entry in _topics().items():
        is_described = bool(entry.get("words") and terms.search(entry["words"], description))
        if not (topic in known or topic in answers or is_described):
            return Question(topic, entry["question"], (*entry.get("options", ()), "skip"))
    return None


def noted(topic: str, reply: str) -> dict[str, str]:
    """The reply as a sentence of the description. An empty one is a topic that was skipped."""
    if re.fullmatch(r"(skip (all|the rest|them)|just run it|run it|go ahead)\W*", reply, re.I):
        return dict.fromkeys(_topics(), "")
    if re.fullmatch(r"(skip|pass|dunno|no idea|not sure|(i )?don.?t know|unknown)\W*", reply, re.I):
        return {topic: ""}
    for pattern, sentence in _topics()[topic].get("means", {}).items():
        if re.fullmatch(rf"(?:{pattern})\W*", reply, re.IGNORECASE):
            return {topic: sentence}
    return {topic: reply.rstrip(".") + "."}


def _topics() -> dict[str, dict[str, Any]]:
    return dict(read_toml("prompts/assistant.toml")["intake"])
