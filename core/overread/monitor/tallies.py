"""Counts of studies in groups, and each group's flag rate with its interval."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from overread.domain.record import Floats, Integers
from overread.domain.results import ANALYSED, STATUS_WORDS, Results

_Z = 1.959963984540054


class Rate(NamedTuple):
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Tally:
    by_status: Integers
    """Groups x statuses."""
    studies: Integers
    flagged: Integers
    patients: Integers
    design_effect: Floats
    """How much patients with several studies widen the variance."""

    def rate(self, group: int) -> Rate:
        effect = float(self.design_effect[group])
        return wilson(int(self.flagged[group]), int(self.studies[group]), effect)


def wilson(flagged: int, studies: int, design_effect: float = 1.0) -> Rate:
    """Wilson's 95% interval, on the number of independent studies that these are worth."""
    if not studies:
        return Rate(None, None, None)
    share, pull = flagged / studies, _Z**2 * design_effect / studies
    centre = (share + pull / 2) / (1 + pull)
    half = (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    return Rate(share, min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half)))


def tally(results: Results, groups: Integers, size: int) -> Tally:
    """A row whose group is `size` is left out."""
    kinds = len(STATUS_WORDS)
    by_status = np.bincount(groups * kinds + results.status, minlength=(size + 1) * kinds)
    counted = np.where((results.status == ANALYSED) & (results.flag >= 0), groups, size)
    studies = np.bincount(counted, minlength=size + 1)
    flagged = np.bincount(counted[results.flag == 1], minlength=size + 1)
    patients, effect = (
        _clustering(results, counted, studies, flagged)
        if any(results.patient_id.values)
        else (studies, np.ones(size + 1))
    )
    return Tally(by_status.reshape(-1, kinds), studies, flagged, patients, effect)


def _clustering(
    results: Results, groups: Integers, studies: Integers, flagged: Integers
) -> tuple[Integers, Floats]:
    size = len(studies)
    kept = groups < size - 1
    # One sort brings each patient's studies in a group together, and carries their flags along.
    keys = (results.patients()[kept].astype(np.int64) * size + groups[kept]) * 2
    keys = np.sort(keys + (results.flag[kept] == 1))
    if not len(keys):
        return studies, np.ones(size)
    starts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    group = (keys[starts] >> 1) % size
    own_studies, own_flags = np.diff(starts, append=len(keys)), np.add.reduceat(keys & 1, starts)
    share = flagged / np.maximum(studies, 1)
    spread = np.bincount(group, (own_flags - own_studies * share[group]) ** 2, size)
    independent = studies * share * (1 - share)
    # With no flags, or only flags, a patient's studies must be taken to agree.
    all_alike = np.bincount(group, own_studies**2, size) / np.maximum(studies, 1)
    effect = np.where(independent > 0, spread / np.maximum(independent, 1e-12), all_alike)
    return np.bincount(group, minlength=size), np.maximum(effect, 1)
