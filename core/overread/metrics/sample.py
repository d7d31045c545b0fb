"""What a metric is measured on, and what measuring gives."""

from dataclasses import dataclass

import numpy as np

from overread.domain.record import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Sample:
    """Cases whose class is known. With two classes, class 1 is the finding."""

    cases: Integers
    """Positions in the resampling."""
    truth: Integers
    called: Integers
    scores: Floats
    """One score a case for a finding; cases x classes for all the classes of a model."""
    no_finding: Booleans
    """For each class, whether it means that nothing was found."""

    @classmethod
    def of_finding(
        cls, cases: Integers, truth: Integers | Booleans, flagged: Booleans, scores: Floats
    ) -> "Sample":
        return cls(cases, truth.astype(int), flagged.astype(int), scores, np.array([True, False]))


@dataclass(frozen=True, eq=False)
class Draws:
    values: Floats
    """The sample's own value, then one for each draw."""
    cases: Integers
    """Those in the denominator."""
    undefined_because: str
    floor: float | None = None
    """A lower limit that replaces the draws' own, for a metric that resampling inflates."""
