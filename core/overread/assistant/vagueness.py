"""Messages that name no job. Retrieval always has a nearest one, which must not then be run."""

import re
from collections import Counter
from functools import cache

from overread.assistant.mentions import Mentions
from overread.assistant.routing import example_requests
from overread.assistant.skills import skills
from overread.assistant.world import World
from overread.language.retrieval import words_of

_GRAMMAR = (
    "a about actually again all also am an and any anything are arent at be been but by can cant "
    "come could couldnt did do does doesnt else even for from had has have hm hmm how huh i if im "
    "in is isnt it its just me mean might much must my not now of oh on one only or our please "
    "quite really shall should shouldnt so still such than that thats the them then there these "
    "they thing this those to too um us very was we well were what whats when where which who why "
    "will with would wouldnt you your"
)
_OPINIONS = (
    "advisable agree alright bad best bother certain correct fine good idea make makes matter "
    "necessary need needed normal odd ok okay overkill point possible problem prudent reasonable "
    "reckon recommend right risky safe sense sensible serious seriously smart sure think true wise "
    "worth wrong"
)
_EMPTY = frozenset(f"{_GRAMMAR} {_OPINIONS}".split())
_STEM, _FEWEST_EXAMPLES = 5, 2
_OF_AN_IMAGE = ("look", "findings", "explain", "question")
_ALWAYS_FIT = ("help", "follow_up")


def is_empty(text: str) -> bool:
    """It has only grammar and opinion, as "is that wise?" has."""
    return _EMPTY.issuperset(words_of(text))


def is_a_question(text: str) -> bool:
    opening = r"(?:is|isn.?t|are|was|does|should|shall|would|what|why|how)\b"
    return "?" in text or bool(re.match(opening, text, re.IGNORECASE))


def is_too_vague(skill: str, said: Mentions, world: World) -> bool:
    """Whether nothing in the message speaks for the skill that it was routed to."""
    if said.things or said.paths or said.case or said.run or skill in _ALWAYS_FIT:
        return False
    if skill in _OF_AN_IMAGE and world.focus.case:
        return False
    if is_empty(said.plain):
        return True
    # A longer question may be right by its meaning, and a job that needs nothing is cheap.
    stems = _stems(said.plain)
    if len(stems) > 1 or not (skills()[skill].needs and is_a_question(said.text)):
        return False
    return stems.isdisjoint(_stems_of_skill(skill))


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in words_of(text) if word not in _EMPTY}


@cache
def _stems_of_skill(skill: str) -> set[str]:
    """A word that only one example has may be there by chance."""
    does, *examples = example_requests()[skill]
    counts = Counter(stem for text in examples for stem in _stems(text))
    return _stems(does) | {stem for stem in counts if counts[stem] >= _FEWEST_EXAMPLES}
