"""Answers about an image that say only what its grounded findings hold."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from overread.domain.explanation_wording import finding_text
from overread.domain.grounding import GroundedFinding
from overread.domain.wording import join, label_text
from overread_models.card import means_no_finding

_ALIKE = 0.87


def labels_in(question: str, labels: Sequence[str]) -> list[str]:
    """Allowing for a plural or a slip of the keys."""
    words = _words(question)
    return [
        label
        for label in labels
        if not means_no_finding(label)
        and all(get_close_matches(part, words, 1, _ALIKE) for part in _words(label))
    ]


def answer_from(question: str, findings: Sequence[GroundedFinding]) -> str:
    """It never says yes or no, since a call that is missing does not rule a finding out."""
    known = [each for each in findings if not means_no_finding(each.label)]
    asked = labels_in(question, [each.label for each in known])
    told = [each for each in known if each.label in asked] or [at for at in known if at.flagged]
    limit = (
        f"The model looks only for {join([label_text(each.label) for each in known])}, and "
        "nothing else in the image was assessed."
    )
    sentences = [finding_text(each) for each in told] or ["The model flags nothing."]
    return " ".join([*sentences, limit, "This is the model's call, not a reading of the image."])


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
