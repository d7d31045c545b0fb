"""A weekly summary of scores that does not depend on their scale, or on the flag rate."""

from dataclasses import dataclass

import numpy as np

from overread.domain.record import Floats, Integers
from overread.monitor.case_mix import PATIENT_FACTORS
from overread.monitor.cells import Weekly

_QUANTILES = 64
_RANK_VARIANCE = 1 / 12
_PRIOR_STUDIES = 10


@dataclass(frozen=True, eq=False)
class ScoreRanks:
    """The scores of unflagged studies, or of flagged ones where most scores are theirs."""

    mean: Floats
    """Each week's mean rank among the baseline's scores, from 0 to 1, at equal case mix."""
    variance: Floats
    """Infinite in a week without scores."""
    first_judged: int
    of_flagged: bool
    scores: Floats
    position: Integers
    """Of each score's week, in `Weekly.weeks`."""


def score_ranks(
    weekly: Weekly, cell: Integers, week: Integers, flag: Integers, score: Floats, baseline: int
) -> ScoreRanks:
    size, cells = len(weekly.weeks), weekly.cells
    by_week = np.zeros(weekly.weeks[-1] + 1, np.int64)
    by_week[weekly.weeks] = np.arange(size)
    position, scored = by_week[week], np.isfinite(score)
    with_scores = np.flatnonzero(np.bincount(position[scored], minlength=size))
    if len(with_scores) <= baseline:
        return ScoreRanks(np.zeros(size), np.full(size, np.inf), size, False, score[:0], week[:0])
    first_judged = int(with_scores[baseline])
    of_flagged = bool((flag[scored & (position < first_judged)] == 1).mean() > 0.5)
    kept = scored & ((flag == 1) == of_flagged)
    cell, position, score = cell[kept], position[kept], score[kept]
    early = position < first_judged
    steps = np.quantile(score[early], (np.arange(_QUANTILES) + 0.5) / _QUANTILES)
    distinct, ties = np.unique(steps, return_counts=True)
    below = np.searchsorted(distinct, score)
    tied = np.append(distinct, np.inf)[below] == score
    rank = (np.append(0, ties.cumsum())[below] + tied * np.append(ties, 0)[below] / 2) / _QUANTILES
    usual = np.zeros(cells.size)
    for factor in PATIENT_FACTORS:
        level, width = cells.levels[factor][cell[early]], len(cells.names[factor])
        excess = np.bincount(level, rank[early] - 0.5 - usual[cell[early]], width)
        effect = excess / (np.bincount(level, minlength=width) + _PRIOR_STUDIES)
        usual += effect[cells.levels[factor]]
    counts = np.bincount(position, minlength=size)
    mean = np.bincount(position, rank - usual[cell], size) / np.maximum(counts, 1)
    variance = np.where(counts > 0, _RANK_VARIANCE / np.maximum(counts, 1), np.inf)
    return ScoreRanks(mean, variance, first_judged, of_flagged, score, position)
