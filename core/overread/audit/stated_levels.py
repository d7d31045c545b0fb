"""The levels of shifts that a description states, such as "JPEG quality 50"."""

import re

from overread.domain import catalogue

_NUMBER = r"(\d+(?:\.\d+)?)"
_PATTERNS = {
    "rotation": (
        rf"(?:rotat|tilt|askew|skew|turn)[^.;]{{0,40}}?{_NUMBER} ?(?:°|deg)",
        rf"{_NUMBER} ?(?:°|degrees?) (?:of )?(?:rotat|tilt|off|askew)",
    ),
    "jpeg": (rf"(?:jpe?g|compress)[^.;]{{0,30}}?quality (?:of |factor |is )?{_NUMBER}",),
    "slice_thickness": (
        rf"{_NUMBER} ?mm[- ](?:thick|slice|section)",
        rf"slice[^.;\d]{{0,25}}{_NUMBER} ?mm",
    ),
    "low_dose": (rf"{_NUMBER} ?% (?:of (?:the |our |a )?(?:\w+ )?)dose",),
}
_FRACTIONS = {"half": 0.5, "third": 0.33, "quarter": 0.25, "fifth": 0.2, "tenth": 0.1}


def stated_levels(context: str) -> dict[str, float]:
    levels = {}
    for name, patterns in _PATTERNS.items():
        matches = (re.search(pattern, context, re.IGNORECASE) for pattern in patterns)
        if found := next(filter(None, matches), None):
            levels[name] = float(found[1]) / (100 if name == "low_dose" else 1)
    fraction = rf"\b({'|'.join(_FRACTIONS)})[ -](?:of )?(?:the |our )?(?:usual |normal )?dose"
    if found := re.search(fraction, context.lower()):
        levels["low_dose"] = _FRACTIONS[found[1]]
    return {name: level for name, level in levels.items() if _is_a_level(name, level)}


def _is_a_level(name: str, level: float) -> bool:
    info = catalogue.shift(name)
    low, high = info.limits or (0, 0)
    is_whole = level == round(level) or not info.whole_levels
    return low <= level <= high and level != info.identity and is_whole
