"""Whether a language model's sentence says what a fact says, and no more.

Finding its figures somewhere in a run is not enough: "specificity is 98%" is false when 98% is
the sensitivity, and so is a figure without the shift that it was measured under.
"""

import re
from collections.abc import Iterable

_TOKEN = re.compile(r"under (?=\d)|[−+-]?\d[\d,]*(?:\.\d+)?%?|[^\W\d_]+|[<>≤≥=]")
_FREE = re.compile(
    r"an?|the|this|that|its?|is|are|be|been|has|have|of|for|in|on|at|with|under|and|as|which|there|"
    r"according|run|results?|audit|show(s|ed)|found|reported|measured|value|model|s"
)


def supporting_fact(sentence: str, facts: Iterable[str]) -> str | None:
    """The fact whose figures and telling words the sentence has, all of them and in order."""
    said = _telling(sentence)
    return next((fact for fact in facts if said and _telling(fact) == said), None)


def _telling(text: str) -> list[str]:
    tokens = (token.rstrip(",") for token in _TOKEN.findall(text.casefold()))
    return [token for token in tokens if not _FREE.fullmatch(token)]
