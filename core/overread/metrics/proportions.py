"""An exact interval for a share of studies, widened where patients have several.

This is Clopper and Pearson's interval on an effective number of cases (Korn and Graubard). It
draws nothing at random, and a true value at a bar lies outside it, on a given side, at most 2.5%
of the time when each patient has one study.
"""

import numpy as np
from scipy import special

from overread.domain.audit import Estimate
from overread.domain.record import Booleans, Integers

TAIL = 0.025


def proportion(events: Booleans, patients: Integers, undefined_because: str) -> Estimate:
    n = len(events)
    if n == 0:
        return Estimate(n=0, patients=0, not_estimable=undefined_because)
    value = float(events.mean())
    cases = n / design_effect(events, patients)
    hits, misses = value * cases, (1 - value) * cases
    return Estimate(
        value=value,
        low=float(special.betaincinv(hits, misses + 1, TAIL)) if hits else 0.0,
        high=float(special.betaincinv(hits + 1, misses, 1 - TAIL)) if misses else 1.0,
        n=n,
        patients=int(np.count_nonzero(np.bincount(patients))),
    )


def design_effect(events: Booleans, patients: Integers) -> float:
    """How many studies are worth one independent case."""
    sizes = np.bincount(patients).astype(float)
    if sizes.max() == 1:
        return 1.0
    value = events.mean()
    spread = ((np.bincount(patients, events) - value * sizes) ** 2).sum()
    # A few errors say little of whether they cluster, so one imaginary patient has only errors.
    size = (sizes**2).sum() / len(events)
    return max(1.0, float((spread + size**2) / (len(events) * value * (1 - value) + size)))
