"""What is still unknown about where a model is used, and how the answers join its description."""

import re
from dataclasses import dataclass
from typing import Any

from overread.assistant import terms
from overread_resources import read_toml

_IDENTIFIES = re.compile(r"\d{5}|\b(?:(?i:mrn|dob)\b|(?:Mrs?|Ms|Miss|[Pp]atient)\.? [A-Z][a-z])")


@dataclass(frozen=True)
class Question:
    topic: str
    text: str
    options: tuple[str, ...]


def next_question(known: set[str]) -> Question | None:
    for topic, entry in _topics().items():
        if topic not in known:
            return Question(topic, entry["question"], (*entry.get("options", ()), "skip"))
    return None


def topics_in(text: str) -> set[str]:
    return {at for at, entry in _topics().items() if terms.search(entry.get("words", "(?!)"), text)}


def without_identifiers(text: str) -> str:
    """Less each phrase that looks as if it were about one patient, since reports print this."""
    phrases = re.split(r"(?<=[,;])\s+|(?<=[a-z]{4}\.)\s+", text)
    return " ".join(at for at in phrases if not _IDENTIFIES.search(at)).rstrip(".,;")


def noted(topic: str, reply: str) -> dict[str, str]:
    """The reply as a sentence of the description. Empty if skipped; nothing if no answer."""
    if re.fullmatch(r"(skip (all|the rest|them)|just run it|run it|go ahead)\W*", reply, re.I):
        return dict.fromkeys(_topics(), "")
    if re.fullmatch(r"(skip|pass|dunno|no idea|not sure|(i )?don.?t know|unknown)\W*", reply, re.I):
        return {topic: ""}
    for pattern, sentence in _topics()[topic].get("means", {}).items():
        if re.fullmatch(rf"(?:{pattern})\W*", reply, re.IGNORECASE):
            return {topic: sentence}
    is_closed = "means" in _topics()[topic]
    if reply.endswith("?") or reply.lower() == "help" or (is_closed and len(reply.split()) < 4):
        return {}
    return {topic: f"{kept}." if (kept := without_identifiers(reply)) else ""}


def _topics() -> dict[str, dict[str, Any]]:
    return dict(read_toml("prompts/assistant.toml")["intake"])
