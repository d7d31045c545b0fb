"""Which skill a request calls for. Retrieval offers a few, and the language model chooses."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from overread.assistant.mentions import STAND_INS, Mentions
from overread.assistant.skills import skills
from overread.assistant.slots import fill
from overread.assistant.subjects import Subjects
from overread.assistant.world import World
from overread.domain import catalogue
from overread.language.choosing import opinion
from overread.language.model import LanguageModel
from overread.language.retrieval import Embed, Examples, Match
from overread.language.spelling import Speller
from overread_resources import read_toml

# All in logits. They were set on development requests, which are not the benchmark's.
_PER_SCORE = 10.0
_FOR_A_MISSING_SUBJECT, _FOR_AN_UNUSED_NAME, _FOR_THE_WRONG_KIND = 0.8, 1.0, 1.5
_FOR_A_COMMON_JOB = 0.5
_COMMON = ("audit", "monitor", "decline", "explain", "findings", "repair", "report", "train")
_WITHIN_REACH = 3.0
_SAY_OF_THE_MODEL, _MOST_SAY = 0.4, 8.0
_CONSIDERED, _OFFERED, _EXAMPLES_OF_EACH = 12, 3, 2
_ASKED_FOR_ANYWAY = ("by", "alert", "id", "item", "date")


@dataclass(frozen=True)
class Route:
    chances: dict[str, float]
    """Of the skills that were weighed, the likeliest first."""
    score: float
    """How like the best one's examples the request is, from about 0 to 1."""
    by_model: bool = False

    @property
    def skill(self) -> str:
        return next(iter(self.chances))


@cache
def example_requests() -> dict[str, list[str]]:
    written = read_toml("catalogue/requests.toml")
    return {
        name: [skill.does, *(text.format_map(STAND_INS) for text in written[name])]
        for name, skill in skills().items()
        if name in written
    }


class Router:
    def __init__(self, embed: Embed | None, dictionary: Collection[str] = ()) -> None:
        self._examples = Examples(example_requests(), embed)
        self.embed = embed
        known = [at for own in example_requests().values() for at in own]
        known += [at.title for at in catalogue.shifts().values()]
        known += [at.title for at in catalogue.metrics().values()]
        self.spell = Speller(known, dictionary)

    def route(self, said: Mentions, world: World, model: LanguageModel | None) -> Route:
        match = self._examples.match(said.plain)
        logits = {
            name: _PER_SCORE * score
            + _FOR_A_COMMON_JOB * (name in _COMMON)
            - _doubt(name, said, world)
            for name, score in list(match.scores.items())[:_CONSIDERED]
        }
        ranked = sorted(logits, key=lambda name: -logits[name])[:_OFFERED]
        offered = [name for name in ranked if logits[name] >= logits[ranked[0]] - _WITHIN_REACH]
        said_of = _opinion(model, said, match, offered) if model and offered[1:] else {}
        total = {name: logits[name] + _SAY_OF_THE_MODEL * said_of.get(name, 0) for name in offered}
        weights = {name: math.exp(at - max(total.values())) for name, at in total.items()}
        order = sorted(weights, key=lambda name: -weights[name])
        chances = {name: weights[name] / sum(weights.values()) for name in order}
        return Route(chances, match.scores[order[0]], bool(said_of))


def _doubt(name: str, said: Mentions, world: World) -> float:
    """A skill is less likely if it cannot use what was named, or lacks what it must have."""
    skill = skills()[name]
    filled = fill(skill, said, world, {})
    missing = [field for field in filled.missing if field not in _ASKED_FOR_ANYWAY]
    unused = filled.unused * (name != "diagnose")
    meant = next(iter(Subjects(said, world).stated("model", "tool")), None)
    wrong_kind = meant is not None and (
        ("model" in skill.needs and not meant.has_weights)
        or (skill.specialist == "monitor" and "tool" in skill.needs and not meant.has_results)
    )
    return (
        _FOR_A_MISSING_SUBJECT * min(len(missing), 2)
        + _FOR_AN_UNUSED_NAME * min(unused, 2)
        + _FOR_THE_WRONG_KIND * wrong_kind
    )


def _opinion(
    model: LanguageModel, said: Mentions, match: Match, offered: Sequence[str]
) -> dict[str, float]:
    """Its log probabilities as they are, so a model that is surer has more say."""
    jobs = {skills()[name].does: name for name in offered}
    instruction = read_toml("prompts/assistant.toml")["routing"]
    examples = {job: match.nearest(name, _EXAMPLES_OF_EACH) for job, name in jobs.items()}
    weights = opinion(model, instruction, "job", examples, said.plain)
    return {jobs[job]: max(at, -_MOST_SAY / _SAY_OF_THE_MODEL) for job, at in weights.items()}
