"""One small closed question: which of a few answers fits a text, given examples of each."""

import json
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from overread.language.errors import UnusableReply
from overread.language.model import LanguageModel, Message
from overread.language.schema import OneOf

_LONGEST_WORDS = 120


def opinion(
    model: LanguageModel,
    instruction: str,
    field: str,
    examples: Mapping[str, Sequence[str]],
    text: str,
) -> dict[str, float]:
    """Each answer's log probability, or nothing. Examples come likest first."""
    messages = [Message("system", "\n- ".join([instruction, *examples]))]
    # The likest stand nearest to the question, and the answers take turns.
    for turn in reversed(list(zip_longest(*examples.values()))):
        for answer, example in zip(examples, turn, strict=True):
            if example:
                reply = json.dumps({field: answer})
                messages += [Message("user", example), Message("assistant", reply)]
    messages.append(Message("user", " ".join(text.split()[:_LONGEST_WORDS])))
    try:
        return model.weigh(messages, field, OneOf(tuple(examples)))
    except UnusableReply:
        return {}
