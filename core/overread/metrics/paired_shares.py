"""The difference between two shares of the same studies, in closed form."""

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.record import Integers


def mean_gain(gains: Integers, patients: Integers, z: float) -> Estimate:
    """Bonett and Price's interval, by patient: one imaginary patient gains and another loses.

    Each study's gain is 1, 0 or -1, and the interval reaches `z` standard errors each way.
    """
    patients = np.unique(patients, return_inverse=True)[1]
    sizes = np.bincount(patients)
    typical = (sizes**2).sum() / len(gains)
    totals = np.r_[np.bincount(patients, gains), typical, -typical]
    studies = np.r_[sizes, typical, typical]
    centre, value = totals.sum() / studies.sum(), float(gains.mean())
    error = np.sqrt(((totals - centre * studies) ** 2).sum()) / studies.sum()
    low, high = np.clip([centre - z * error, centre + z * error], -1, 1)
    return Estimate(
        value=value, low=min(low, value), high=max(high, value), n=len(gains), patients=len(sizes)
    )
