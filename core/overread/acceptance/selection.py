"""Whether the tool's own flags had a say in which studies were labelled.

If they did, misses are left unlabelled and sensitivity, as counted, is too high. A case-control
set is also rich in flags, and does no such harm. The counts alone cannot always tell them apart.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.decline import ChosenBy
from overread.metrics.proportions import design_effect
from overread.metrics.weighted_measures import estimate_of, fits_truth, measure
from overread.metrics.weighted_sample import BY_TRUTH, Sample, Studies, sample_of

CHOSEN_BY_FLAG = "the studies were chosen by the tool's flag"
SEEM_CHOSEN_BY_FLAG = "the studies seem chosen by the tool's flag"

_BEYOND_CHANCE = 3.0
_MATTERS = 0.01


@dataclass(frozen=True)
class Selection:
    flagged_labelled: float
    flagged_in_all: float
    weighted: dict[str, Estimate]
    """Back to all studies, as if those of each kind had been picked at random."""
    stated: bool
    may_be_by_truth: bool

    @property
    def spoils_counts(self) -> str | None:
        if self.stated:
            return CHOSEN_BY_FLAG
        return None if self.may_be_by_truth else SEEM_CHOSEN_BY_FLAG


def selection_of(studies: Studies, chosen_by: ChosenBy | None) -> Selection | None:
    """None where the labelled studies can be counted as they are."""
    definite = studies[studies.truth >= 0]
    # Both flags within one class can only have been chosen by the truth.
    one_class = len(np.unique(definite.truth)) == 1 and len(np.unique(definite.flag)) == 2
    if chosen_by == "truth" or not len(definite) or (one_class and chosen_by is None):
        return None
    studies = studies[(studies.day >= definite.day.min()) & (studies.day <= definite.day.max())]
    if not _is_lopsided(sample := sample_of(studies)):
        return None
    counted = sample_of(replace(studies, chosen_by=np.full(len(studies), BY_TRUTH)))
    weighted = {
        at: estimate_of(measure(sample, at)) for at in ("sensitivity", "specificity", "auroc")
    }
    values = [
        (estimate_of(measure(counted, at)).value, weighted[at].value)
        for at in ("sensitivity", "specificity")
    ]
    if all(
        one is not None and two is not None and abs(one - two) < _MATTERS for one, two in values
    ):
        return None
    return Selection(
        float(definite.flag.mean()),
        float(studies.flag.mean()),
        weighted,
        stated=chosen_by == "flag",
        may_be_by_truth=fits_truth(float(studies.flag.mean()), counted),
    )


def _is_lopsided(sample: Sample) -> bool:
    own, everyone = sample.studies, sample.sizes.sum()
    if not sample.weighted or not len(own):
        return False
    rate = sample.sizes[1::2].sum() / everyone
    worth = len(own) / design_effect(own.flag == 1, sample.patients[1])
    error = math.sqrt(rate * (1 - rate) * (1 - len(own) / everyone) / worth)
    return bool(abs(own.flag.mean() - rate) > _BEYOND_CHANCE * error)
