"""Turning counts of flags into errors on the log-odds scale that are close to normal."""

from dataclasses import dataclass

import numpy as np

from overread.domain.record import Floats

_FEWEST_EXPECTED = 1.5
_PLAIN_EXCESS = 4


@dataclass(frozen=True, eq=False)
class Counts:
    observed: Floats
    expected: Floats
    trials: Floats

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.observed + other.observed,
            self.expected + other.expected,
            self.trials + other.trials,
        )

    def log_odds_ratio(self) -> Floats:
        seen = (self.observed + 0.5) / (self.trials - self.observed + 0.5)
        return np.asarray(
            np.log(seen * (self.trials - self.expected + 0.5) / (self.expected + 0.5))
        )

    def read(self) -> tuple[Floats, Floats, "Counts"]:
        """Errors, their variances, and the counts too small to read until more weeks join them."""
        enough = np.minimum(self.expected, self.trials - self.expected) >= _FEWEST_EXPECTED
        ready = enough | (np.abs(self.observed - self.expected) >= _PLAIN_EXCESS)
        trials = np.where(ready, self.trials, 2)
        seen = np.where(ready, self.observed, 1)
        due = bounded(np.where(ready, self.expected, 1), 0.05, trials - 0.05)
        deviance = 2 * (_surprise(seen, due) + _surprise(trials - seen, trials - due))
        deviation = np.sqrt(due * (1 - due / trials))
        # The signed root of the deviance, with the first correction for skew.
        z = np.sign(seen - due) * np.sqrt(np.maximum(deviance, 0))
        z += (1 - 2 * due / trials) / (6 * deviation)
        left = Counts(self.observed * ~ready, self.expected * ~ready, self.trials * ~ready)
        return z / deviation, np.where(ready, deviation**-2, np.inf), left


def _surprise(seen: Floats, due: Floats) -> Floats:
    return np.asarray(seen * np.log(np.maximum(seen, 1e-12) / due))


def bounded(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """On arrays this small, several times quicker than `np.clip`."""
    return np.minimum(np.maximum(values, low), high)


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-bounded(log_odds, -30, 30))))
