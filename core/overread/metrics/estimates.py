"""From draws to a figure with its 95% interval."""

import numpy as np

from overread.domain.audit import Estimate
from overread.metrics.draws import Draws
from overread.metrics.resampling import Resampling


def estimate(draws: Draws, resampling: Resampling) -> Estimate:
    n, patients = len(draws.cases), resampling.count_patients(draws.cases)
    value = float(draws.values[0])
    if not np.isfinite(value):
        return Estimate(n=n, patients=patients, not_estimable=draws.undefined_because)
    tail, drawn = resampling.tail(draws.cases), draws.values[1:]
    low, high = map(float, np.quantile(drawn[~np.isnan(drawn)], [tail, 1 - tail]))
    if draws.floor is not None:
        low = draws.floor
    # Imaginary patients keep every draw off 0% and 100%, which the sample itself may reach.
    return Estimate(value=value, low=min(low, value), high=max(high, value), n=n, patients=patients)


def paired_change(before: Draws, after: Draws, resampling: Resampling) -> Estimate:
    """Both must come from the same resampling, so that each patient is their own control."""
    why = after.undefined_because
    if not np.isfinite(before.values[0]):
        why = f"at baseline, {before.undefined_because}"
    return estimate(Draws(after.values - before.values, after.cases, why), resampling)


def is_below(one: Estimate, other: Estimate, factor: float = 1) -> bool:
    """Whether the whole of one interval, times the factor, lies below the other."""
    return one.high is not None and other.low is not None and one.high * factor < other.low
