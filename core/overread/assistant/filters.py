"""Which of a tool's studies a request means. What cannot be applied is named, never dropped."""

import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from overread.domain.strata import NOT_STATED, Factor
from overread.language.retrieval import words_of

Strata = Mapping[Factor, tuple[str, ...]]

_NOUNS: dict[Factor, str] = {
    "scanner": "scanner|machine|unit|room",
    "site": "site|hospital|campus|clinic",
    "version": "version|release|v",
    "patient_class": "class",
}
_SPOKEN: dict[Factor, dict[str, str]] = {
    "patient_class": {
        "inpatient": "in-?patients?",
        "outpatient": "out-?patients?",
        "emergency": "emergency(?: department| room)?|(?-i:ED|ER)|A&E",
    },
    "sex": {"f": "females?|wom[ae]n", "m": "males?|men"},
    "age": {
        "0-17": "(?:aged? )?0(?:-|–| to )17|under[- ]18s?|children|pa?ediatrics?",
        "18-39": "(?:aged? )?18(?:-|–| to )39",
        "40-64": "(?:aged? )?40(?:-|–| to )64",
        "65-79": "(?:aged? )?65(?:-|–| to )79",
        "80+": r"(?:aged? )?80(?:\+| (?:and|or) (?:over|older))",
    },
}
_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split())
_AS_OF = (
    r"(?:as (?:of|at|on)|up to|until) (?:(\d{4})-(\d\d)-(\d\d)|"
    rf"(?:the )?(\d\d?)(?:st|nd|rd|th)? (?:of )?({_MONTH}),? (\d{{4}}))"
)
_DENIAL = re.compile(
    r"\b(?:not|non|without|except|exclud\w+|ignor\w+|leav\w+ out|(?:apart|aside) from|"
    r"other than|(?:all|every\w*(?: \w+)?) but|outside|besides|minus)"
    r"(?:[ -](?:the|for|in|on|at|from|of))*[ -]$",
    re.IGNORECASE,
)
# As in "Room 1 and 2", "site A or B" and "Room 1 against the others".
_AND_OTHERS = re.compile(
    r"(?:(?<=\d)|(?<= \w))(?:,| and| or| ?&| to| vs\.?| versus| with| against) ?"
    r"(?:v?\d{1,2}|(?-i:[A-HJ-Z]))\b(?!-| days| weeks| months)|.*\bthe (?:rest|others?)\b",
    re.IGNORECASE,
)
_NOT_A_NAME = (
    r"(?!(?:by|per|each|every|which|what|across|between|all|any|and|or|the|a|our|of|for|on|at|in|"
    r"same|different)\b)"
)
_PLACES = f"(?:{_NOUNS['scanner']}|{_NOUNS['site']})"
_LEFT_OVER = (
    rf"(?:the|our|on|at|for|from) (?:{_NOT_A_NAME}[\w-]+ ){{1,2}}{_PLACES}s?",
    rf"(?:{_PLACES}|version|ward)s? (?:[\w.-]*\d\w*|(?-i:[A-Z])[\w-]*)",
    r"v\d[\d.]*\b",
    r"(?:(?:aged?|over|under|above|below|older than|younger than)[ -](?:the )?\d+s?(?![%.\d])"
    r"(?:(?:-| to )\d+)?|adults?|elderly|ICU|portables?)",
    r"(?:as (?:of|at)|in|since|for|during|from|before|after|until|between) "
    rf"(?:\d{{4}}(?:-\d\d){{0,2}}|(?:\d\d?\w* )?(?:{_MONTH})(?: \d{{4}})?|Q[1-4])",
    r"(?:last|past|previous) (?:\w+ )?(?:days|weeks?|months?|quarters?|years)",
    r"this (?:month|quarter|year)|daily|(?:by|per) (?:day|quarter)",
    r"(?:at|on|for|from|in) (?:the )?(?-i:(?!AI\b|CTs?\b|PDF|PNG|CSV|\w+day\b)[A-Z][\w-]+"
    r"(?: [A-Z\d][\w-]*)*)",
    r"(?:only|just) (?:for|on|at|in|from) (?:the )?[\w-]+",
)
_TAKEN = "\0"


@dataclass(frozen=True)
class Filters:
    where: dict[Factor, str]
    compared: tuple[Factor, ...]
    """Several values of each were named, which calls for a line for each."""
    as_of: date | None
    read: tuple[str, ...]
    unread: tuple[str, ...]
    """Both are the request's own words."""
    rest: str


class _Found(NamedTuple):
    start: int
    end: int
    factor: Factor
    value: str | None
    """None if no study has it."""


def filters_in(text: str, strata: Strata, common: Container[str]) -> Filters:
    """`common` are the words that requests are made of, which alone never name a scanner."""
    text, read, unread = " ".join(text.split()), list[str](), list[str]()
    rest, as_of = text, None
    if dated := _whole(_AS_OF).search(text):
        as_of, rest = _day(dated), _without(rest, *dated.span())
        (read if as_of else unread).append(dated[0])
    found = {*_named(rest, strata, common), *_spoken(rest, strata)}
    values: dict[Factor, set[str]] = {}
    compared: list[Factor] = []
    spoilt: set[Factor] = set()
    said: list[tuple[Factor, str]] = []
    # The longest first, so that "Room 1 East" is not also "Room 1".
    for at in sorted(found, key=lambda at: (at.start - at.end, at.start, at.factor)):
        if _TAKEN in rest[at.start : at.end]:
            continue
        denial = _DENIAL.search(text, 0, at.start)
        start = denial.start() if denial else at.start
        rest = _without(rest, start, at.end)
        said.append((at.factor, text[start : at.end]))
        if denial or at.value is None or sum(it[:2] == at[:2] for it in found) > 1:
            spoilt.add(at.factor)
            continue
        values.setdefault(at.factor, set()).add(at.value)
        is_a_change = at.factor == "version" and re.search(
            r"\b(since|after|before|until|to) (the )?$", text[: at.start], re.IGNORECASE
        )
        if len(values[at.factor]) > 1 or is_a_change or _has_company(text, at, found):
            compared.append(at.factor)
    # Of "not Room 1 or Room 2", half is worse than nothing.
    for factor, words in said:
        (unread if factor in spoilt else read).append(words)
    for pattern in (*_LEFT_OVER, *_parts_of_names(strata, common)):
        for left in _whole(pattern).finditer(rest):
            unread.append(left[0])
            rest = _without(rest, *left.span())
    return Filters(
        where={at: min(own) for at, own in values.items() if at not in {*spoilt, *compared}},
        compared=tuple(at for at in dict.fromkeys(compared) if at not in spoilt),
        as_of=as_of,
        read=tuple(read),
        unread=tuple(sorted(dict.fromkeys(unread), key=text.find)),
        rest=rest.replace(_TAKEN, " "),
    )


def loosely(name: str) -> str:
    """A pattern for the name, however it is spaced or hyphenated."""
    parts = re.findall(r"\d+(?:\W\d+)*|[^\W\d_]+", name)
    return r"[\W_]{0,3}".join(map(re.escape, parts))


def denial_of(name: str, text: str) -> str | None:
    """As in "except effusion"."""
    for found in _whole(f"{loosely(name)}s?").finditer(text):
        if denial := _DENIAL.search(text, 0, found.start()):
            return text[denial.start() : found.end()]
    return None


def _named(text: str, strata: Strata, common: Container[str]) -> Iterator[_Found]:
    for factor, noun in _NOUNS.items():
        for value in strata.get(factor, ()):
            name = loosely(value.lstrip("vV") if factor == "version" else value)
            if not name or value == NOT_STATED or value.casefold() in _SPOKEN.get(factor, ()):
                continue
            # "Site a" and "a site" are no site A.
            own = f"(?-i:{name})" if value.isalpha() and len(value) < 3 else name
            ways = [f"(?:{noun}) ?{own}"]
            if factor != "version":
                ways += [f"{own} (?:{noun})"] * (not value.isdigit())
                ways += [own] * _stands_alone(value, common)
            elif "." in value:
                ways.append(rf"{own}(?! ?%)")
            for found in _whole("|".join(ways)).finditer(text):
                yield _Found(*found.span(), factor, value)


def _spoken(text: str, strata: Strata) -> Iterator[_Found]:
    for factor, patterns in _SPOKEN.items():
        known = {value.casefold(): value for value in strata.get(factor, ())}
        for key, pattern in patterns.items():
            for found in _whole(pattern).finditer(text):
                yield _Found(*found.span(), factor, known.get(key))


def _has_company(text: str, own: _Found, found: set[_Found]) -> bool:
    """What follows may be a filter of another kind, as in "site A, v2.1"."""
    more = _AND_OTHERS.match(text, own.end)
    return more is not None and not any(at.start < more.end() <= at.end for at in found)


def _stands_alone(value: str, common: Container[str]) -> bool:
    words = words_of(value)
    if len(value) < 3 or not re.search(r"[^\W\d_]", value):
        return False
    return any(word not in common or not word.isalpha() for word in words)


def _parts_of_names(strata: Strata, common: Container[str]) -> list[str]:
    """Such as a maker's name, which several scanners may share."""
    names = " ".join((*strata.get("scanner", ()), *strata.get("site", ())))
    words = {at for at in words_of(names) if at[3:] and at.isalpha() and at not in common}
    return sorted(words - set(words_of(NOT_STATED)))


def _day(found: re.Match[str]) -> date | None:
    with suppress(ValueError):
        if found[1]:
            return date(int(found[1]), int(found[2]), int(found[3]))
        month = [name[:3] for name in _MONTHS.split()].index(found[5][:3].lower()) + 1
        return date(int(found[6]), month, int(found[4]))
    return None


def _whole(pattern: str) -> re.Pattern[str]:
    """So that "Room 1" is no part of "Room 10", "Room 1.5" or "Room 1-B"."""
    return re.compile(rf"(?<!\w)(?<!\d[.-])(?:{pattern})(?!\w|[.-]\w)", re.IGNORECASE)


def _without(text: str, start: int, end: int) -> str:
    return text[:start] + _TAKEN * (end - start) + text[end:]
