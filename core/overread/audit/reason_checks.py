"""Whether a sentence from the language model is fit to print in a signed report.

A small model writes fluent falsehoods that no list of banned words would catch. So a sentence
passes only if it keeps to a vetted fact and adds nothing but the user's own words.
"""

import re
from difflib import SequenceMatcher

LONGEST_REASON = 200

_SHARE_OF_FACT_KEPT = 0.6
_JOINING_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the in on at of for from to with by and or so as is are be it its they their this
        that these such which where when while because since here often can may use used using""",
    )
)
# Dropping or adding one of these reverses a claim while keeping nearly all of its words.
_REVERSING_WORDS = frozenset(
    {"no", "not", "never", "cannot", "seldom", "without", "less", "more", "fewer", "lower"}
)


def is_sound_reason(reason: str, fact: str, setting: str) -> bool:
    if not re.fullmatch(r"[A-Z](?:[^\W\d_]|[ ,'’&-])+\.", reason) or len(reason) > LONGEST_REASON:
        return False
    said, known, own = _content(reason), _content(fact), _content(setting)
    if not set(said) <= {*known, *own} or not set(said) & (set(own) - set(known)):
        return False
    if any(said.count(word) > max(1, known.count(word)) for word in said):
        return False
    if re.search(r"\b(\w+) \1\b", reason, re.IGNORECASE):
        return False
    if _REVERSING_WORDS.intersection(said) != _REVERSING_WORDS.intersection(known):
        return False
    # One unbroken run, up to the fact's end, where it says what happens to the image.
    run = SequenceMatcher(None, known, said, autojunk=False).find_longest_match()
    return run.a + run.size == len(known) and run.size >= _SHARE_OF_FACT_KEPT * len(known)


def _content(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+", text.casefold())
    return [
        word if word in _REVERSING_WORDS else word.removesuffix("s")
        for word in words
        if word not in _JOINING_WORDS and word != "s"
    ]
