"""What a growing random sample shows about the mean of the whole set, however often one looks.

This is a betting martingale for sampling without replacement, as in risk-limiting audits of
elections. If the mean is not as claimed, the wealth ever reaches 1 / risk with at most that chance.
"""

import numpy as np

from overread.domain.record import Floats, Integers

# The share of the wealth staked on each study, and the share that each stake starts with.
# Bold stakes win quickly where nothing changes; timid ones survive changes in both directions.
_STAKES = np.array([0.9, 0.4, 0.1])
_STARTS = np.array([0.7, 0.2, 0.1])
_EDGE = 1 - 1e-9


def log_wealth_above(values: Integers, population: int, limit: float) -> Floats:
    """Evidence of a mean above the limit, for each row of values from -1 to 1 in drawn order."""
    before = np.cumsum(values, axis=-1) - values
    left = population - np.arange(values.shape[-1])
    mean_of_the_rest = np.clip((population * limit - before) / left, -_EDGE, _EDGE)
    returns = (1 + values) / (1 + mean_of_the_rest)
    logs = [np.log1p(stake * (returns - 1)).sum(axis=-1) for stake in _STAKES]
    return np.asarray(np.logaddexp.reduce(np.stack(logs, axis=-1) + np.log(_STARTS), axis=-1))


def log_wealth_below(values: Integers, population: int, limit: float) -> Floats:
    return log_wealth_above(-values, population, -limit)
