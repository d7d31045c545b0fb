"""Studies grouped by week, and by every combination of their strata."""

from dataclasses import dataclass

import numpy as np

from overread.domain.record import Booleans, Floats, Integers
from overread.domain.results import Results
from overread.domain.strata import FACTOR_TITLES, NOT_STATED, Factor, strata

_MOST_LEVELS = 40


@dataclass(frozen=True, eq=False)
class Cells:
    of_row: Integers
    size: int
    levels: dict[Factor, Integers]
    """For each cell, a position in `names`."""
    names: dict[Factor, list[str]]

    def members(self, factor: Factor) -> Floats:
        """Cells x levels, 1 where the cell is in the level."""
        return np.eye(len(self.names[factor]))[self.levels[factor]]


@dataclass(frozen=True, eq=False)
class Weekly:
    """One finding. Its arrays have a row for each whole week in which anything was analysed."""

    cells: Cells
    weeks: Integers
    """Counted from the tool's first."""
    studies: Floats
    flagged: Floats
    """Both are weeks x cells."""


def cells_of(results: Results) -> Cells:
    of_row, size = np.zeros(len(results), np.int64), 1
    levels: dict[Factor, Integers] = {}
    names: dict[Factor, list[str]] = {}
    for factor in FACTOR_TITLES:
        codes, names[factor] = _levels(results, factor)
        width = len(names[factor])
        if width == 1:
            levels[factor] = np.zeros(size, np.int64)
            continue
        keys = of_row * width + codes
        used = np.bincount(keys, minlength=size * width) > 0
        older, level = np.divmod(np.flatnonzero(used), width)
        levels = {name: each[older] for name, each in levels.items()} | {factor: level}
        of_row, size = (np.cumsum(used) - 1)[keys], len(level)
    return Cells(of_row, size, levels, names)


def weekly(cells: Cells, cell: Integers, week: Integers, flag: Integers) -> Weekly:
    """From one finding's analysed results."""
    heard = np.bincount(week) > 0
    keys = (np.cumsum(heard) - 1)[week] * cells.size + cell

    def table(rows: Booleans) -> Floats:
        counts = np.bincount(keys[rows], minlength=heard.sum() * cells.size)
        return counts.reshape(-1, cells.size).astype(float)

    return Weekly(cells, np.flatnonzero(heard), table(flag >= 0), table(flag == 1))


def _levels(results: Results, factor: Factor) -> tuple[Integers, list[str]]:
    """Beyond the commonest, levels are too small to watch and count as not stated."""
    column = strata(results, factor)
    counts = np.bincount(column.codes, minlength=len(column.values))
    common = [at for at in np.argsort(-counts, kind="stable")[:_MOST_LEVELS] if counts[at]]
    names = sorted(column.values[code] for code in common)
    if np.count_nonzero(counts) > _MOST_LEVELS and NOT_STATED not in names:
        names.append(NOT_STATED)
    position = {name: at for at, name in enumerate(names)}
    rest = position.get(NOT_STATED, 0)
    return np.array([position.get(name, rest) for name in column.values])[column.codes], names
