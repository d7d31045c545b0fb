"""The shifts, metrics and criteria that a request names."""

import re

from overread.assistant.skills import phrases
from overread.domain import catalogue

_FIGURE = r"(\d*\.\d+|\d+) ?(%|per ?cent)?"
_BAR = r"(?:[^\d.,;]{0,30}?)" + _FIGURE
_DENIED = re.compile(
    r"\b(?:no|not|never|without|except|exclud\w+|leave out|don.?t)"
    r"(?: (?!and\b|but\b|with\b|under\b|by\b)\w+){0,2} (?:\S+ n?or )?$",
    re.IGNORECASE,
)
_NUMBERS = re.compile(
    r"\b(?:(one)|(two)|(three)|(four)|(five)|(six)|(seven)|(eight)|(nine)|(ten)|(eleven)|(twelve))\b",
    re.IGNORECASE,
)


def with_digits(text: str) -> str:
    return _NUMBERS.sub(lambda found: str(found.lastindex), text)


def search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\w)(?:{pattern})", text, re.IGNORECASE)


def affirmed(pattern: str, text: str) -> re.Match[str] | None:
    """The first match that no "not", "without" or the like comes just before."""
    matches = re.finditer(rf"(?<!\w)(?:{pattern})", text, re.IGNORECASE)
    return next((at for at in matches if not _DENIED.search(text, 0, at.start())), None)


def is_a_complaint(text: str) -> bool:
    """ "The unit gives noisy films" describes a place, and does not ask for noise alone."""
    verbs = r"(gives?|produces?|makes?|seems?|looks?|comes? out|are|is) (\w+ )?"
    looks = r"(noisy|grainy|blurr(y|ed)|dark|bright|rotated|tilted|compressed|cropped)"
    return bool(search(verbs + looks, text)) and not search(r"(if|when|only|under)\b", text)


def choice(kind: str, text: str) -> str | None:
    options = phrases().choices[kind].items()
    return next((value for value, pattern in options if affirmed(pattern, text)), None)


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
        if found := affirmed(pattern, text):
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
    criteria, patterns = [], [f"(?:{_metric_patterns()[name]})" for name in metrics_in(text)]
    # One way of writing holds throughout, or "sensitivity 90% specificity 80%" would be misread.
    bars_lead = patterns and search(rf"{_FIGURE} {patterns[0]}", text)
    for name, metric in zip(metrics_in(text), patterns, strict=True):
        found = search(f"{_FIGURE} {metric}" if bars_lead else metric + _BAR, text)
        if found and not search(r"<|≤|at most|below|under\b|on\b", found[0]):
            bar = float(found[1])
            bar = bar / 100 if found[2] or bar > 1 else bar
            criteria += [f"{name}>={bar:g}"] * (bar <= 1)
    return criteria


def _metric_patterns() -> dict[str, str]:
    loose = phrases().metrics
    return {
        name: "|".join(filter(None, (_spelt(name), _spelt(info.title), loose.get(name))))
        for name, info in catalogue.metrics().items()
    }


def _spelt(name: str) -> str:
    return "[ _-]?".join(map(re.escape, re.split("[ _-]", name))) + r"\b"
