"""Chosen shifts, put to patients who had no part in choosing them."""

from collections.abc import Sequence

from overread.domain.plan import Condition
from overread.domain.real_shift import Aspect, ExplainingShift, Explanation, Recipe, Side
from overread.domain.record import Floats
from overread.real_shift.distance import Weights
from overread.real_shift.levels import in_order
from overread.real_shift.sample import Sample
from overread.real_shift.search import Choice
from overread.real_shift.space import Space

_ABOUT_AS_WELL = 0.75


class Check:
    def __init__(self, moved: Sample, goal: Sample, space: Space, seed: int) -> None:
        self._moved, self._space = moved, space
        self._goal = space(goal.features())
        self._weights = Weights(len(moved), len(goal), seed)
        self._whole = self._distances(())

    def explanation(self, choices: Sequence[Choice], side: Side) -> Explanation:
        """Those of the choices, in turn, that help with these patients beyond chance."""
        named: list[ExplainingShift] = []
        steps: list[Condition] = []
        unconfirmed: list[Condition] = []
        left = self._whole
        for choice in choices:
            after = self._distances([*steps, choice.step])
            share = self._weights.share(left - after, self._whole)
            if not share.low:
                unconfirmed.append(choice.step)
                continue
            enough = left[0] - _ABOUT_AS_WELL * (left[0] - after[0])
            rivals = (at for at in choice.rivals if self._distances([*steps, at])[0] <= enough)
            low, high = choice.interval or (None, None)
            named.append(
                ExplainingShift(
                    name=choice.step.shift,
                    level=choice.step.level,
                    low=low,
                    high=high,
                    share=share,
                    rivals=tuple(rivals),
                )
            )
            steps.append(choice.step)
            left = after
        explained = self._weights.share(self._whole - left, self._whole) if named else None
        return Explanation(
            applied_to=side,
            shifts=tuple(named),
            steps=in_order(steps),
            explained=explained,
            unconfirmed=tuple(unconfirmed),
        )

    def aspects(self, chances: dict[str, float], recipe: Recipe) -> tuple[Aspect, ...]:
        """Where the difference lies, before and after the shifts; the largest part first."""
        before, after = (self._space(self._moved.features(steps)) for steps in ((), recipe))
        aspects = []
        for name, chance in chances.items():
            axes = self._space.aspect_of_axis == name
            share, left = (
                self._weights.share(
                    self._weights.distances(points[:, axes], self._goal[:, axes]), self._whole
                )
                for points in (before, after)
            )
            aspects.append(
                Aspect(name=name, p_adjusted=chance, share=share, left=left if recipe else None)
            )
        return tuple(sorted(aspects, key=lambda at: -((at.share and at.share.value) or 0)))

    def _distances(self, steps: Sequence[Condition]) -> Floats:
        points = self._space(self._moved.features(in_order(steps)))
        return self._weights.distances(points, self._goal)
