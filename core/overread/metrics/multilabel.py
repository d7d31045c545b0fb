"""Metrics over all the findings of a multi-label model at once."""

import numpy as np

from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import UNKNOWN
from overread.metrics.resampling import Resampling
from overread.metrics.sample import Draws


def multilabel_draws(
    metric: str,
    cases: Integers,
    truth: Integers,
    flagged: Booleans,
    resampling: Resampling,
    stream: int = 0,
) -> Draws:
    """`truth` and `flagged` have a row for each of `cases`, and a column for each finding."""
    known = truth != UNKNOWN
    top, bottom = _fractions(metric, known, truth == 1, flagged & known)
    counted = bottom > 0
    cases, top, bottom = cases[counted], top[counted], bottom[counted]
    if len(cases) == 0:
        why = "no case has a finding or a flag" if known.any() else "no case is labelled"
        return Draws(np.array([np.nan]), cases, why)
    one_group = np.zeros(len(cases), dtype=int)
    # Half an imaginary patient adds to the bottom alone, and half to the top as well.
    size = resampling.images_per_patient(cases)
    none, full = size * resampling.imaginary(np.full(2, 0.5), stream).T
    total = resampling.totals(cases, one_group, 1, top)[:, 0] + full
    weight = resampling.totals(cases, one_group, 1, bottom)[:, 0] + none + full
    return Draws(total / weight, cases, "")


def _fractions(
    metric: str, known: Booleans, present: Booleans, flagged: Booleans
) -> tuple[Floats, Floats]:
    """What each case adds to the top and the bottom of the metric."""
    wrong, labels = (present != flagged).sum(axis=1), known.sum(axis=1)
    either = (present | flagged).sum(axis=1)
    top, bottom = {
        "subset_accuracy": ((wrong == 0) & (labels > 0), labels > 0),
        "hamming_loss": (wrong, labels),
        "jaccard": (either - wrong, either),
    }[metric]
    return top.astype(float), bottom.astype(float)
