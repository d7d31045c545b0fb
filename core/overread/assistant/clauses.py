"""Cutting a request into the jobs that it asks for, in the order that they are to be done."""

import re
from collections.abc import Callable

from overread.assistant.routing import Route
from overread.assistant.skills import phrases, skills

_THEN = re.compile(
    r"[,.;]?\s+(?:and\s+)?(?:then|after that|afterwards|once that(?:['’]s| is) done|next(?=,)|"
    r"finally|follow(?:ed by| that with)|"
    r"when (?:that|it)['’]?s done)\b,?\s+(?!(?:vs|versus|and|or)\b)(?=\w)",
    re.IGNORECASE,
)
_ONCE = re.compile(
    r"(?:once|after|when) (?:you(?:['’]ve| have)? |we(?:['’]ve| have) )([^,]+), (.+)", re.I
)
_BEFORE = re.compile(r"before (?:you |we )?([^,]+), (.+)", re.IGNORECASE)
_BUT_FIRST = re.compile(r"(.+?),? but (?:first|before (?:you do |doing )?(?:that|so)),? (.+)", re.I)
_CONDITION = re.compile(
    r"\bif (?:so|yes|it has|it is|need(?:ed| be)|necessary|"
    r"[^,]*\b(?:declin|drop|wors|fall|slip)\w*)",
    re.IGNORECASE,
)
_NO_JOB = ("follow_up", "show", "define", "help", "off_topic", "diagnose", "question", "look")
_WHERE_TO = re.compile(r"(?:save|write|put|export) (?:it|them|the \w+) (?:as|to|in|into) ", re.I)
_PLAINLY_A_JOB = 0.2
_MOST_JOBS = 6


def is_conditional(clause: str) -> bool:
    return bool(_CONDITION.search(clause))


def clauses_of(text: str, route: Callable[[str], Route]) -> list[str]:
    text = " ".join(text.split())
    if found := _ONCE.fullmatch(text):
        parts = [found[1], *_THEN.split(found[2])]
    elif found := _BUT_FIRST.fullmatch(text):
        parts = [found[2], *_THEN.split(found[1])]
    elif (found := _BEFORE.fullmatch(text)) and _is_a_job(route(found[1])):
        parts = [*_THEN.split(found[2]), found[1]]
    else:
        parts = _THEN.split(text)
    return [each for part in parts for each in _at_and(part, route)][:_MOST_JOBS]


def _at_and(text: str, route: Callable[[str], Route]) -> list[str]:
    """Only where both sides are plainly jobs, and different ones."""
    joint = rf"(?:[,;.?]? and|[,;])\s+(?=(?:also |if [^,]{{2,40}}?,? )?{phrases().verbs})"
    for found in re.finditer(joint, text, re.IGNORECASE):
        first, rest = text[: found.start()], text[found.end() :]
        if first.lower().startswith("if ") and "," not in first:
            continue
        one, other = route(first), route(re.split(joint, rest, flags=re.IGNORECASE)[0])
        skill = skills()[one.skill]
        if _WHERE_TO.match(rest) and "out" in (*skill.needs, *skill.takes):
            continue
        if _is_a_job(one) and _is_a_job(other) and one.skill != other.skill:
            return [first, *_at_and(rest, route)]
    return [text]


def _is_a_job(route: Route) -> bool:
    return route.score >= _PLAINLY_A_JOB and route.skill not in _NO_JOB
