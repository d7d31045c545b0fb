"""How much of a week's flag rate follows from who was imaged, and where."""

from dataclasses import dataclass

import numpy as np

from overread.domain.record import Floats
from overread.domain.strata import Factor
from overread.monitor.cells import Weekly

PATIENT_FACTORS: tuple[Factor, ...] = ("patient_class", "age", "sex")
PLACE_FACTORS: tuple[Factor, ...] = ("scanner", "site")
# A level starts as if it had had this many flags at the common rate.
_PRIOR_FLAGS = 3.0


@dataclass(frozen=True, eq=False)
class CaseMix:
    """Relative risks are weeks x cells. Each week's are learnt from earlier weeks alone."""

    patient_risk: Floats
    risk: Floats
    """Of patient and place together, scaled so that the baseline's mix has a mean of 1."""
    by_level: dict[Factor, Floats]
    """Weeks x levels."""


def case_mix(weekly: Weekly, baseline: int) -> CaseMix:
    """Indirect standardisation, a factor at a time. Levels are compared within each week."""
    studies, flags = weekly.studies, weekly.flagged.sum(axis=1, keepdims=True)
    reference = studies[:baseline].sum(axis=0)
    known_by = np.minimum(np.maximum(np.arange(len(studies)), baseline), len(studies)) - 1
    risk = patient_risk = np.ones_like(studies)
    by_level = {}
    for factor in (*PATIENT_FACTORS, *PLACE_FACTORS):
        members = weekly.cells.members(factor)
        if members.shape[1] == 1:
            continue
        weight = (studies * risk) @ members
        due = flags * weight / np.maximum(weight.sum(axis=1, keepdims=True), 1e-12)
        seen = np.cumsum(weekly.flagged @ members, axis=0)
        ratio = ((seen + _PRIOR_FLAGS) / (np.cumsum(due, axis=0) + _PRIOR_FLAGS))[known_by]
        if factor in PLACE_FACTORS:
            # A new scanner that flags more is what the triggers look for, not something to excuse.
            ratio[:, reference @ members == 0] = 1
        by_level[factor] = ratio
        risk = risk * ratio[:, weekly.cells.levels[factor]]
        if factor in PATIENT_FACTORS:
            patient_risk = risk
    if reference.any():
        risk = risk / (risk @ reference / reference.sum())[:, None]
    return CaseMix(patient_risk, risk, by_level)
