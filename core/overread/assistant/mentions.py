"""The names, files and runs in a request, and the request with plain words in their place."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import PureWindowsPath

from overread.assistant.skills import phrases
from overread.assistant.world import Thing, World
from overread.language.retrieval import words_of

STAND_INS = {
    "model": "the model",
    "tool": "the tool",
    "data": "the dataset",
    "candidate": "the candidate",
    "run": "the run",
    "case": "this image",
    "folder": "a folder",
    "pdf": "a pdf file",
    "csv": "a csv file",
    "png": "a png file",
    "checkpoint": "a checkpoint file",
    "onnx": "a checkpoint file",
    "gguf": "a gguf file",
    "zip": "a zip file",
    "toml": "a card file",
    "name": "xyz",
}
_FILES = {"weights": "checkpoint", "table": "csv", "results": "csv", "image": "png"}
_QUOTED_OR_BARE = re.compile(r"""["“`]([^"”`]+)["”`]|(?<!\S)'([^']+)'|([^\s,;()"“”`]+)""")
_ROOTED = re.compile(r"(?:[A-Za-z]:[\\/]|\\\\|~[\\/]|\.{0,2}/)\S")
_BEFORE_A_PLACE = re.compile(r"\b(?:to|into|folder|directory) $", re.IGNORECASE)
_RUN = re.compile(r"\b\d{8}-[0-9a-f]{6}\b")
_LONGEST_NAME = 6
_ALIKE, _SHORTEST_TO_MISSPELL = 0.86, 6
_NOUN_AFTER = re.compile(r" (?:model|tool|classifier|algorithm|network|data ?set|data|set)\b", re.I)


@dataclass(frozen=True)
class Mentions:
    text: str
    without_files: str
    plain: str
    """With no name or path, and its spelling mended. This is what any model is shown."""
    things: tuple[Thing, ...]
    """Those that it names, in its order."""
    paths: tuple[str, ...]
    case: str | None
    run: str | None
    misspelt: tuple[str, ...]
    """The things whose names were not typed as they are."""
    has_a_stranger: bool
    """It holds a longer name than a known one, such as another version's."""


def suffix_of(path: str) -> str:
    return PureWindowsPath(path).suffix.lower()


def mentions_in(text: str, world: World, spell: Callable[[str], str]) -> Mentions:
    paths, cases = list[str](), list[str]()

    def without_a_file(found: re.Match[str]) -> str:
        token = (found[1] or found[2] or found[3]).rstrip(".?!:")
        kind = next((at for at, own in phrases().suffixes.items() if suffix_of(token) in own), "")
        kind = kind if suffix_of(token) else ""
        if (
            not cases
            and (kind == "image" or re.search(r"\d{3}", token))
            and world.holders_of(token)
        ):
            cases.append(token)
            return STAND_INS["case"]
        is_relative = "/" in token and _BEFORE_A_PLACE.search(found.string, 0, found.start())
        if not (kind or is_relative or _ROOTED.match(token)):
            return found[0]
        paths.append(token)
        return STAND_INS.get(_FILES.get(kind, kind or "folder"), "a file")

    run = _RUN.search(text)
    rest = _QUOTED_OR_BARE.sub(without_a_file, _RUN.sub(STAND_INS["run"], text))
    without_files, seen = rest, _names_in(rest, world)
    named = [at for at in seen if not _is_part_of_a_name(rest, *at[:2])]
    misspelt = tuple(
        thing.name
        for start, end, thing in named
        if "".join(words_of(rest[start:end])) != "".join(words_of(thing.name))
    )
    for start, end, thing in reversed(named):
        noun = _NOUN_AFTER.match(rest, end)
        # "pneumonia" may be the model's name, but as often is what it looks for.
        if noun or thing.name.casefold() not in _findings(world):
            before = re.sub(r"\b(?:the|our|my) $", "", rest[:start], flags=re.IGNORECASE)
            rest = before + STAND_INS[thing.kind] + rest[noun.end() if noun else end :]
    things = tuple(dict.fromkeys(thing for *_, thing in named))
    case, run_id = next(iter(cases), None), run[0] if run else None
    found = (things, tuple(paths), case, run_id, misspelt, named != seen)
    return Mentions(text, without_files, spell(rest), *found)


def _is_part_of_a_name(text: str, start: int, end: int) -> bool:
    return bool(re.match(r"[-_@]\w|\.\d", text[end:]) or re.search(r"\w[-_]$", text[:start]))


def _findings(world: World) -> set[str]:
    return {finding.casefold() for thing in world.things for finding in thing.findings}


def _names_in(text: str, world: World) -> list[tuple[int, int, Thing]]:
    """However they are spaced or hyphenated, and with a slip or two. The likest win."""
    tokens, found = list(re.finditer(r"[^\W_]+", text)), []
    for thing in world.things:
        matcher = SequenceMatcher(b=(key := "".join(words_of(thing.name))))
        for first, opening in enumerate(tokens):
            for last in tokens[first : first + _LONGEST_NAME]:
                matcher.set_seq1(typed := "".join(words_of(text[opening.start() : last.end()])))
                if _is_near(typed, key, matcher) and not _is_a_finding(typed, key, thing):
                    found.append((matcher.ratio(), len(key), opening.start(), last.end(), thing))
    kept: list[tuple[int, int, Thing]] = []
    for *_, start, end, thing in sorted(found, key=lambda at: (-at[0], -at[1])):
        if all(end <= a or b <= start for a, b, _ in kept):
            kept.append((start, end, thing))
    return sorted(kept, key=lambda at: at[0])


def _is_near(typed: str, key: str, matcher: "SequenceMatcher[str]") -> bool:
    if typed == key:
        return True
    # Another number is another model, and no slip.
    if len(key) < _SHORTEST_TO_MISSPELL or re.findall(r"\d", typed) != re.findall(r"\d", key):
        return False
    return abs(len(typed) - len(key)) <= 2 and matcher.quick_ratio() >= _ALIKE <= matcher.ratio()


def _is_a_finding(typed: str, key: str, thing: Thing) -> bool:
    begins_so = typed.startswith(tuple(at.casefold() for at in thing.findings))
    return begins_so and typed[-1] != key[-1] and sorted(typed) != sorted(key)
