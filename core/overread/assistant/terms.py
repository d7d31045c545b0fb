"""The shifts, metrics and criteria that a request names."""

import re

from overread.assistant.skills import phrases
from overread.domain import catalogue

_BAR = r"(?:[^\d.,;]{0,30}?)(\d*\.\d+|\d+) ?(%|per ?cent)?"
_NUMBERS = re.compile(
    r"\b(?:(one)|(two)|(three)|(four)|(five)|(six)|(seven)|(eight)|(nine)|(ten)|(eleven)|(twelve))\b",
    re.IGNORECASE,
)


def with_digits(text: str) -> str:
    return _NUMBERS.sub(lambda found: str(found.lastindex), text)


def search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\w)(?:{pattern})", text, re.IGNORECASE)


def choice(kind: str, text: str) -> str | None:
    options = phrases().choices[kind].items()
    return next((value for value, pattern in options if search(pattern, text)), None)


def shifts_in(text: str, modality: str | None) -> list[str]:
    suited = {
        name: info
        for name, info in catalogue.shifts().items()
        if (modality in info.modalities if modality else name != "rician_noise")
    }
    places: dict[int, str] = {}
    # Whole names first and the longest of them, so that "local contrast" is not also "contrast".
    named = [(_spelt(at), name) for name, info in suited.items() for at in (name, info.title)]
    named.sort(key=lambda pair: -len(pair[0]))
    loose = [(pattern, name) for name, pattern in phrases().shifts.items() if name in suited]
    for pattern, name in (*named, *loose):
        if found := search(pattern, text):
            places[found.start()] = name
            text = text[: found.start()] + "#" * len(found[0]) + text[found.end() :]
    return list(dict.fromkeys(places[at] for at in sorted(places)))


def scenarios_in(text: str) -> list[str]:
    asked = search("scenario", text)
    return [name for name in catalogue.scenarios() if asked and search(_spelt(name), text)]


def metrics_in(text: str) -> list[str]:
    places = {name: search(pattern, text) for name, pattern in _metric_patterns().items()}
    found = {name: at for name, at in places.items() if at}
    whole = [
        name
        for name, at in found.items()
        if not any(
            o is not at and o.start() <= at.start() and at.end() <= o.end() for o in found.values()
        )
    ]
    return sorted(whole, key=lambda name: found[name].start())


def criteria_in(text: str) -> list[str]:
    """Only floors: a ceiling is rare, and better typed as the command has it."""
    criteria = []
    for name in metrics_in(text):
        metric = f"(?:{_metric_patterns()[name]})"
        found = search(rf"(\d*\.\d+|\d+) ?(%|per ?cent)? {metric}(?! *(?:of|at|[>≥=]))", text)
        found = found or search(metric + _BAR, text)
        if found and not search(r"<|≤|at most|below|under\b", found[0]):
            bar = float(found[1])
            criteria.append(f"{name}>={bar / 100 if found[2] or bar > 1 else bar:g}")
    return criteria


def _metric_patterns() -> dict[str, str]:
    loose = phrases().metrics
    return {
        name: "|".join(filter(None, (_spelt(name), _spelt(info.title), loose.get(name))))
        for name, info in catalogue.metrics().items()
    }


def _spelt(name: str) -> str:
    return "[ _-]?".join(map(re.escape, re.split("[ _-]", name))) + r"\b"
