"""Each audit's breaking points, set side by side."""

from collections.abc import Sequence

from overread.domain import catalogue
from overread.domain.audit import BreakingPoint
from overread.domain.comparison import BreakingPair, SharedFinding


def pair_breaking_points(
    findings: Sequence[SharedFinding], a: Sequence[BreakingPoint], b: Sequence[BreakingPoint]
) -> tuple[BreakingPair, ...]:
    pairs = []
    for finding in findings:
        first, second = _by_direction(a, finding.a), _by_direction(b, finding.b)
        pairs += [
            BreakingPair(shift=key[0], label=finding.label, a=first.get(key), b=second.get(key))
            for key in first | second
        ]
    return tuple(sorted(pairs, key=_gravity))


def _by_direction(
    points: Sequence[BreakingPoint], label: str
) -> dict[tuple[str, bool], BreakingPoint]:
    return {
        (point.shift, (point.level or 0) > (catalogue.shift(point.shift).identity or 0)): point
        for point in points
        if point.label == label
    }


def _gravity(pair: BreakingPair) -> tuple[bool, bool]:
    broken = [point for point in (pair.a, pair.b) if point and point.verdict == "breaks"]
    return not any(point.plausible for point in broken), not broken
