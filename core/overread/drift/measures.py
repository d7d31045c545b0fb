"""Turning any fact about the images into yes-or-no questions, whose shares can be compared."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from overread.domain.drift import Aspect, Level
from overread.domain.record import Booleans, Floats
from overread.domain.strata import NOT_STATED

_CUTS = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
_MOST_VALUES = 30
_MOST_LEVELS = 7


@dataclass(frozen=True, eq=False)
class Question:
    what: str
    hits: Booleans
    among: Booleans


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    title: str
    aspect: Aspect
    values: Sequence[str] | Floats
    """For each image. Empty text and NaN mean not stated."""
    unit: str = ""
    flags: Question | None = None
    lacking: str = "states it"
    """Completes "no image ..."."""

    @property
    def stated(self) -> Booleans:
        if isinstance(self.values, np.ndarray):
            return np.isfinite(self.values)
        return np.array([bool(value) for value in self.values])

    def only_value(self) -> str | None:
        names = self._names()
        return names[0] if names and len(set(names)) == 1 else None

    def questions(self) -> list[Question]:
        stated, everyone = self.stated, np.ones(len(self.values), bool)
        questions = [self.flags] if self.flags else []
        if names := self._names():
            column = np.array(names)
            common = (name for name, _ in Counter(names).most_common(_MOST_VALUES))
            return questions + [Question(name, column == name, everyone) for name in common]
        values = np.asarray(self.values)
        for cut in _cuts(values[stated]):
            if (values[stated] > cut).mean() <= 0.5:
                questions.append(Question(f"above {self._written(cut)}", values > cut, stated))
            else:
                questions.append(Question(f"up to {self._written(cut)}", values <= cut, stated))
        return [*questions, Question(NOT_STATED, ~stated, everyone)]

    def levels(self, current: Booleans, featured: str = "") -> tuple[Level, ...]:
        if names := self._names():
            counts = Counter(names)
            kept = sorted(counts, key=lambda name: (name != featured, -counts[name]))[:_MOST_LEVELS]
            if isinstance(self.values, np.ndarray):
                kept.sort(key=dict(zip(names, np.nan_to_num(self.values), strict=True)).__getitem__)
            groups = {name: np.array(names) == name for name in kept}
            groups["all others"] = ~np.isin(names, kept)
        else:
            values = np.asarray(self.values)
            cuts = _cuts(values[self.stated])
            groups = {f"up to {self._written(cuts[0])}": values <= cuts[0]}
            for low, high in pairwise(cuts):
                groups[f"{low:.12g} to {self._written(high)}"] = (values > low) & (values <= high)
            groups[f"above {self._written(cuts[-1])}"] = values > cuts[-1]
            groups[NOT_STATED] = ~self.stated
        return levels_of(groups, current)

    def _names(self) -> list[str] | None:
        """None for numbers with too many values to list."""
        if not isinstance(self.values, np.ndarray):
            return [value or NOT_STATED for value in self.values]
        if len(np.unique(self.values)) > _MOST_LEVELS:
            return None
        return [NOT_STATED if np.isnan(at) else self._written(at) for at in self.values]

    def _written(self, number: float) -> str:
        return f"{number:.12g} {self.unit}".strip()


def levels_of(groups: dict[str, Booleans], current: Booleans) -> tuple[Level, ...]:
    return tuple(
        Level(name=name, reference=int(rows[~current].sum()), current=int(rows[current].sum()))
        for name, rows in groups.items()
        if rows.any()
    )


def _cuts(values: Floats) -> list[float]:
    """Quantiles of both sides together, so that they do not depend on which is which."""
    cuts = {_roundest(values, cut) for cut in np.quantile(values, _CUTS, method="lower")}
    # Where most images share the highest value, that value divides nothing.
    below_highest = _roundest(values, values[values < values.max()].max())
    return sorted({cut if cut < values.max() else below_highest for cut in cuts})


def _roundest(values: Floats, cut: float) -> float:
    """The shortest number that divides the values much as this one does."""
    share = (values > cut).mean()
    for digits in range(1, 13):
        rounded = float(f"{cut:.{digits}g}")
        if abs((values > rounded).mean() - share) <= 0.2 * min(share, 1 - share):
            return rounded
    return float(cut)
