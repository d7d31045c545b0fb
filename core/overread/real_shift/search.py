"""Choosing the shifts that bring one sample nearest another."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from overread.domain import catalogue
from overread.domain.catalogue import ShiftInfo
from overread.domain.plan import Condition
from overread.domain.real_shift_levels import scaled, tidy
from overread.domain.record import Floats
from overread.jobs.job import Progress
from overread.real_shift.distance import Weights
from overread.real_shift.levels import best_and_rivals, in_order, is_faint, is_identity, ladder
from overread.real_shift.sample import Sample
from overread.real_shift.space import Space

MOST_SHIFTS = 3
LEAST_SHARE = 0.05
"""A shift that explains less of the difference is not named."""
_TO_SCREEN, _TO_REFINE = 12, 32
_SHORTLIST = 4
_REFINEMENTS = 2
_BETWEEN_LEVELS = np.linspace(0, 1, 11)[1:]
_AROUND_A_LEVEL = (0.0, 0.6, 0.85, 1.0, 1.15, 1.5, 2.25)

Steps = Sequence[Condition]


@dataclass(frozen=True)
class Choice:
    step: Condition
    interval: tuple[float, float] | None
    rivals: tuple[Condition, ...]


class Search:
    """A shift's effect is measured on a few images, each against itself, which costs little.
    The difference that it has to explain is measured on all of them."""

    def __init__(self, moved: Sample, goal: Sample, space: Space, seed: int) -> None:
        self._moved, self._space = moved, space
        self._start, self._goal = space(moved.features()), space(goal.features())
        self._weights = Weights(len(moved), len(goal), seed)
        self._gap = self._goal.mean(axis=0) - self._start.mean(axis=0)
        self._chance = _variance(self._goal) / len(goal) + _variance(self._start) / len(moved)
        self.whole = self._distance((), None)

    def choose(
        self, shifts: Sequence[ShiftInfo], stage: str
    ) -> Generator[Progress, None, list[Choice]]:
        """The choice that explains most comes first."""
        chosen: list[Condition] = []
        rivals: dict[str, tuple[Condition, ...]] = {}
        for turn in range(MOST_SHIFTS):
            screened = []
            for done, info in enumerate(at for at in shifts if at.name not in rivals):
                yield Progress(stage, 0.55 + 0.1 * turn if turn else 0.55 * done / len(shifts))
                screened.append(self._screen(info, chosen))
            refined = []
            for place, (_, step) in enumerate(sorted(screened, key=_first)[:_SHORTLIST]):
                yield Progress(stage, 0.55 + 0.1 * (turn + place / _SHORTLIST))
                refined.append(self._refine(step, chosen))
            before = self._distance(chosen, _TO_REFINE)
            gains = [
                (before - after, step)
                for after, step in sorted(refined, key=_first)
                if not is_faint(step)
            ]
            if not gains or gains[0][0] <= max(0.0, LEAST_SHARE * self.whole):
                break
            best, others = best_and_rivals(gains)
            rivals[best.shift] = others
            chosen.append(best)
            for at in range(len(chosen) - 1):
                chosen[at] = self._refine(chosen[at], _without(chosen, at))[1]
            if self._distance(chosen, _TO_REFINE) < LEAST_SHARE * self.whole:
                break
        chosen, intervals = self._needed(chosen), {}
        for at in range(len(chosen)):
            yield Progress(stage, 0.85 + 0.15 * at / len(chosen))
            chosen[at], intervals[chosen[at].shift] = self._settle(chosen[at], _without(chosen, at))
        return [
            Choice(
                step,
                intervals[step.shift],
                tuple(at for at in rivals[step.shift] if at.shift not in intervals),
            )
            for step in self._largest_first([at for at in chosen if not is_faint(at)])
        ]

    def _points(self, steps: Steps, first: int | None) -> Floats:
        return self._space(self._moved.features(in_order(steps), first))

    def _distance(self, steps: Steps, first: int | None) -> float:
        return self._estimated(self._points(steps, first))

    def _estimated(self, few: Floats) -> float:
        """Without bias: the squared distance to the goal, were all shifted as these few are."""
        everyone, before = len(self._start), self._start[: len(few)]
        effects = few - before
        gap = self._gap - effects.mean(axis=0)
        chance = (
            self._chance
            + (_variance(few) - _variance(before)) / everyone
            + _variance(effects) * (1 / len(few) - 1 / everyone)
        )
        return float(gap @ gap - chance)

    def _screen(self, info: ShiftInfo, chosen: Steps) -> tuple[float, Condition]:
        """Supposes that effects add up, so that each shift need be screened only once. After a
        flip or an inversion they do not, and it is screened again."""
        base = [step for step in chosen if step.level is None]
        so_far = self._points(chosen, _TO_SCREEN) - self._points(base, _TO_SCREEN)

        def tried(level: float | None) -> Floats:
            step = Condition(shift=info.name, level=level)
            return self._points([*base, step], _TO_SCREEN) + so_far

        if not info.has_levels:
            return self._estimated(tried(None)), Condition(shift=info.name)
        return self._nearest(info, {level: tried(level) for level in ladder(info)})

    def _refine(self, step: Condition, others: Steps) -> tuple[float, Condition]:
        info = catalogue.shift(step.shift)
        if step.level is None or is_identity(step):
            return self._distance([*others, step], _TO_REFINE), step
        points: dict[float, Floats] = {}

        def measure(*levels: float) -> None:
            for level in levels:
                trial = Condition(shift=info.name, level=level)
                points[level] = self._points([*others, trial], _TO_REFINE)

        measure(*(scaled(info, step.level, factor) for factor in (0, 1, 1.4)))
        for _ in range(_REFINEMENTS):
            measure(self._nearest(info, points)[1].level or 0.0)
        distance, level = min((self._estimated(few), level) for level, few in points.items())
        return distance, Condition(shift=info.name, level=level)

    def _nearest(self, info: ShiftInfo, points: Mapping[float, Floats]) -> tuple[float, Condition]:
        """Between two levels that were tried, features are taken to move in a straight line."""
        tried = sorted(points)
        best = (self._estimated(points[tried[0]]), tried[0])
        for low, high in pairwise(tried):
            for level in {tidy(info, low + part * (high - low)) for part in _BETWEEN_LEVELS}:
                part = (level - low) / (high - low)
                few = (1 - part) * points[low] + part * points[high]
                best = min(best, (self._estimated(few), level))
        return best[0], Condition(shift=info.name, level=best[1])

    def _needed(self, chosen: list[Condition]) -> list[Condition]:
        """A shift that stood in for two others is not needed once both have been found."""
        while chosen:
            lacking = [_without(chosen, at) for at in range(len(chosen))]
            distance, rest = min(
                ((self._distance(at, _TO_REFINE), at) for at in lacking), key=_first
            )
            if distance - self._distance(chosen, _TO_REFINE) >= LEAST_SHARE * self.whole / 2:
                break
            chosen = rest
        return chosen

    def _settle(
        self, step: Condition, others: Steps
    ) -> tuple[Condition, tuple[float, float] | None]:
        """The level that suits all the images, and its interval."""
        if step.level is None:
            return step, None
        info = catalogue.shift(step.shift)
        tried = sorted({scaled(info, step.level, factor) for factor in _AROUND_A_LEVEL})
        points = [
            self._points([*others, step.model_copy(update={"level": at})], None) for at in tried
        ]
        levels, distances = [tried[0]], [self._weights.distances(points[0], self._goal)]
        for (low, high), (start, end) in zip(pairwise(tried), pairwise(points), strict=True):
            for level in {tidy(info, low + part * (high - low)) for part in _BETWEEN_LEVELS}:
                part = (level - low) / (high - low)
                levels.append(level)
                distances.append(self._weights.distances(start + part * (end - start), self._goal))
        best = np.array(levels)[np.argmin(distances, axis=0)]
        least, most = np.quantile(best[1:], [0.025, 0.975], method="nearest")
        level = float(best[0])
        return Condition(shift=step.shift, level=level), (min(least, level), max(most, level))

    def _largest_first(self, steps: list[Condition]) -> list[Condition]:
        ranked: list[Condition] = []
        while len(rest := [at for at in steps if at not in ranked]) > 1:
            ranked.append(min(rest, key=lambda step: self._distance([*ranked, step], None)))
        return ranked + rest


def _variance(points: Floats) -> float:
    return float(points.var(axis=0, ddof=1).sum())


def _without(steps: Steps, index: int) -> list[Condition]:
    return [*steps[:index], *steps[index + 1 :]]


def _first(pair: tuple[float, object]) -> float:
    return pair[0]
