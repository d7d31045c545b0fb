"""What the rules can read in a brief, by its words alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from overread.audit.error_costs import ErrorCosts, read_error_costs
from overread.audit.rules import selection_rules
from overread.domain import catalogue
from overread.domain.plan import Brief

_PHRASE_END = re.compile(
    r"[;:!?\n()]|[.,](?!\d)|\s[-–]\s|\b(?:but|whereas|although|because|however)\b", re.IGNORECASE
)
_DENIAL = re.compile(
    r"(?:\b(?:no|not(?! only| just)|never|without|neither|nor|non|except|excluding|rather than|"
    r"instead of)|n['’]t)[ -]",
    re.IGNORECASE,
)
# A denial reaches a few words on, and along a list with "or", but not into a new statement.
_DENIED_BEFORE = re.compile(
    rf"{_DENIAL.pattern}"
    r"(?:(?!(?:and|with|so|only|when|miss\w*)\b)[\w'’-]+ ){0,3}(?:n?or (?:[\w-]+ )?)?$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"\w*(?: [\w-]+){0,2}? (?:(?:is|are|will be) excluded|(?:(?:is|are|will) (?:not|never)|"
    r"(?:is|are|wo)n['’]t)(?: be)? (?:used|included|seen|imaged|scanned|expected|in scope))",
    re.IGNORECASE,
)
_DENIED_LIST = re.compile(r"\b(?:no|without|neither) (?:[\w -]+, )+[\w -]*\bn?or\b", re.IGNORECASE)
_DENIAL_REACH = 80


@dataclass(frozen=True)
class Reading:
    modality: str
    possible_shifts: tuple[str, ...]
    """Those that the modality, and the colour of the images, allow."""
    stated: dict[str, str]
    """Circumstances and metric rules, in the description's order, each with its phrase."""
    denied: frozenset[str]
    costs: ErrorCosts | None


def read_brief(brief: Brief) -> Reading:
    rules = selection_rules()
    parts = phrases(brief.context)
    modality = _modality(brief, parts)
    colour = rules.modalities[modality].colour if brief.colour is None else brief.colour
    mentions = {
        name: list(_mentions(topic.words, parts))
        for name, topic in rules.topics(modality, brief.task).items()
    }
    places = {name: min(filter(None, at)) for name, at in mentions.items() if any(at)}
    return Reading(
        modality=modality,
        possible_shifts=tuple(
            name
            for name, shift in catalogue.shifts().items()
            # Colour jitter is not marked as needing colour, but on grey it repeats two others.
            if modality in shift.modalities
            and (colour or not (shift.needs_colour or name == "color_jitter"))
        ),
        stated={name: parts[places[name][0]] for name in sorted(places, key=places.__getitem__)},
        denied=frozenset(name for name, at in mentions.items() if at and not any(at)),
        costs=read_error_costs(brief.context),
    )


def phrases(context: str) -> list[str]:
    """The description cut at its punctuation, so that each piece says about one thing."""
    whole_lists = _DENIED_LIST.sub(lambda found: found[0].replace(", ", " or no "), context)
    pieces = (" ".join(piece.split()) for piece in _PHRASE_END.split(whole_lists))
    return list(dict.fromkeys(piece for piece in pieces if re.search(r"\w\w", piece)))


def holds_denial(phrase: str) -> bool:
    return bool(_DENIAL.search(phrase))


def _modality(brief: Brief, parts: list[str]) -> str:
    known = selection_rules().modalities
    if brief.modality in known and brief.modality != "other":
        return brief.modality
    places = {
        name: list(filter(None, _mentions(rule.words, parts))) for name, rule in known.items()
    }
    named = [name for name in known if places[name]]
    return min(named, key=lambda name: min(places[name]), default="other")


def _mentions(words: Sequence[str], parts: list[str]) -> Iterator[tuple[int, int] | None]:
    """The phrase and column of each mention; None for one that is denied."""
    for word in words:
        pattern = re.compile(rf"\b(?:{word})", re.IGNORECASE)
        for index, phrase in enumerate(parts):
            for found in pattern.finditer(phrase):
                start = found.start()
                denied = _DENIED_BEFORE.search(
                    phrase, max(0, start - _DENIAL_REACH), start
                ) or _DENIED_AFTER.match(phrase, found.end())
                yield None if denied else (index, start)
