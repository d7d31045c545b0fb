"""Testing each measure, and saying how large its change is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from overread.domain.drift import Difference, Features, Size
from overread.domain.record import Booleans, Floats
from overread.drift.distances import Distances
from overread.drift.measures import Measure, Question, levels_of
from overread.drift.sides import Sides, p_value
from overread.metrics.significance import holm

FALSE_ALARMS = 0.05
FEWEST_PATIENTS = 5
_SIZES: dict[Size, float] = {"large": 0.8, "moderate": 0.5, "small": 0.2, "negligible": 0}
_FURTHER_THAN = (0.95, 0.99)
_APPEARANCE = {
    "generic": {"measure": "appearance", "title": "Overall appearance"},
    "model": {"measure": "model_appearance", "title": "Appearance to the model"},
}
_ODDNESS = {
    "generic": {"measure": "unusual", "title": "Unusual images"},
    "model": {"measure": "model_unusual", "title": "Unusual to the model"},
}
_ORDER = ("changed", "negligible", "not_shown", "not_estimable")


@dataclass(frozen=True)
class Tested:
    difference: Difference
    """Not yet judged."""
    p: float | None = None


def compare_measure(measure: Measure, sides: Sides) -> Tested:
    named = {"measure": measure.name, "title": measure.title, "aspect": measure.aspect}
    why = _too_few(measure.stated, sides, measure.lacking)
    if not why and (only := measure.only_value()):
        why = f"it is {only} in every image"
    if why:
        return _untested(named, why)
    questions = measure.questions()
    statistics = np.abs(_contrasts(questions, sides))
    question = _most_telling(questions, statistics[0], sides)
    levels = measure.levels(sides.current, question.what)
    return _tested(named | {"levels": levels}, question, sides, p_value(statistics.max(axis=1)))


def compare_appearance(kind: Features, distances: Distances, sides: Sides) -> Tested:
    named = _APPEARANCE[kind] | {"aspect": "images"}
    if why := _no_appearance(distances, sides):
        return _untested(named, why)
    statistics, likeness = distances.discrepancy()
    middle = (np.median(likeness[sides.current]) + np.median(likeness[~sides.current])) / 2
    hits = likeness > middle
    groups = {"more like the reference": ~hits, "more like the current set": hits}
    question = Question("more like the current set", hits, np.ones_like(hits))
    named_levels = named | {"levels": levels_of(groups, sides.current)}
    return _tested(named_levels, question, sides, p_value(statistics), upward=True)


def compare_oddness(kind: Features, distances: Distances, far: Floats, sides: Sides) -> Tested:
    """Catches a few very odd images among many ordinary ones, which an average would hide."""
    named = _ODDNESS[kind] | {"aspect": "images"}
    if why := _no_appearance(distances, sides):
        return _untested(named, why)
    half, most, nearly_all = np.quantile(far[~sides.current], (0.5, *_FURTHER_THAN))
    questions = [
        Question(f"odder than {share:.0%} of the reference", far > cut, np.ones(len(far), bool))
        for share, cut in zip(_FURTHER_THAN, (most, nearly_all), strict=True)
    ]
    groups = {
        "typical": far <= half,
        "less typical": (far > half) & (far <= most),
        "odder than 95%": (far > most) & (far <= nearly_all),
        "odder than 99%": far > nearly_all,
    }
    statistics = _contrasts(questions, sides)
    named_levels = named | {"levels": levels_of(groups, sides.current)}
    question = questions[statistics[0].argmax()]
    return _tested(named_levels, question, sides, p_value(statistics.max(axis=1)), upward=True)


def judged(tests: Sequence[Tested]) -> list[Difference]:
    """Images, headers and scores share the chance of a false alarm equally; Holm within each."""
    differences = [at.difference for at in tests if at.p is None]
    aspects = dict.fromkeys(at.difference.aspect for at in tests if at.p is not None)
    for aspect in aspects:
        own = [(at.difference, at.p) for at in tests if at.difference.aspect == aspect and at.p]
        for (difference, _), p in zip(own, holm([p for _, p in own]), strict=True):
            adjusted = min(1.0, p * len(aspects))
            matters = "negligible" if difference.size == "negligible" else "changed"
            outcome = matters if adjusted <= FALSE_ALARMS else "not_shown"
            update = {"p_adjusted": adjusted, "outcome": outcome}
            differences.append(difference.model_copy(update=update))
    return sorted(differences, key=lambda at: (_ORDER.index(at.outcome), -(at.effect or 0)))


def _too_few(stated: Booleans, sides: Sides, lacking: str) -> str | None:
    if not stated.any():
        return f"no image {lacking}"
    for name, side in (("reference", ~sides.current), ("current", sides.current)):
        if not (stated & side).any():
            return f"no {name} image {lacking}"
        if sides.count_patients(stated & side) < FEWEST_PATIENTS:
            return f"fewer than {FEWEST_PATIENTS} {name} patients can be compared"
    return None


def _no_appearance(distances: Distances, sides: Sides) -> str | None:
    everyone = np.ones_like(sides.current)
    return "all the images are alike" if distances.all_alike else _too_few(everyone, sides, "")


def _angle(share: Floats | float) -> Floats:
    """On this scale a share's chance variation is the same at 1% as at 50%."""
    return np.asarray(2 * np.arcsin(np.sqrt(share)))


def _contrasts(questions: Sequence[Question], sides: Sides) -> Floats:
    """Deals x questions: the current share less the reference's, in standard errors."""
    hits = sides.totals(np.column_stack([at.hits & at.among for at in questions]))
    before, after = among = sides.totals(np.column_stack([at.among for at in questions]))
    was, now = (_angle(some / np.maximum(of, 1)) for some, of in zip(hits, among, strict=True))
    return np.asarray((now - was) * np.sqrt(before * after / np.maximum(before + after, 1)))


def _most_telling(questions: Sequence[Question], statistics: Floats, sides: Sides) -> Question:
    """Of two that mirror one another, the one that has grown: the new scanner, not the old."""
    tied = compress(questions, np.isclose(statistics, statistics.max()))
    return max(tied, key=lambda at: at.hits[sides.current].mean() > at.hits[~sides.current].mean())


def _tested(
    named: dict[str, Any], question: Question, sides: Sides, p: float, *, upward: bool = False
) -> Tested:
    before, after = (
        sides.share(question.hits, question.among & side)
        for side in (~sides.current, sides.current)
    )
    rise = float(_angle(after.value or 0) - _angle(before.value or 0))
    effect = max(rise, 0) if upward else abs(rise)
    size = next(name for name, least in _SIZES.items() if effect >= least)
    shares = {"what": question.what, "reference": before, "current": after}
    return Tested(Difference(**named, **shares, outcome="not_shown", effect=effect, size=size), p)


def _untested(named: dict[str, Any], why: str) -> Tested:
    return Tested(Difference(**named, outcome="not_estimable", not_estimable=why))
