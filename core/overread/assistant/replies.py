"""Short replies. Code reads them, so that no language model has a say in an approval."""

import re

_YES = r"y|yes|yep|yeah|ok|okay|sure|approved?|i approve|confirm(ed)?|go ahead|go on|do it|proceed"
_NO = r"n|no|nope|cancel|stop|decline|don.?t|do not|never ?mind|forget it|not now|leave it"
_COURTESY = r"please|thanks|thank you"


def is_yes(text: str) -> bool:
    return _is_only(_YES, text)


def is_no(text: str) -> bool:
    return _is_only(_NO, text)


def is_stop(text: str) -> bool:
    """A bare "no" may be the answer to a question."""
    return _is_only(r"cancel|stop|never ?mind|forget it", text)


def _is_only(words: str, text: str) -> bool:
    pattern = rf"(?:(?:{_COURTESY})[\s,]+)?(?:{words})(?:[\s,.!]+(?:{words}|{_COURTESY}))*[.!]*"
    return bool(re.fullmatch(pattern, text.strip(), re.IGNORECASE))
