"""Results together with how final each is, which decides what may replace what."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from overread.domain.record import Booleans, Integers
from overread.domain.results import NO_RESULT, Results
from overread.domain.scores import UNKNOWN

PRELIMINARY, FINAL, CORRECTED, CANCELLED = range(-1, 3)


@dataclass(frozen=True, eq=False)
class Entries(Results):
    stage: Integers

    BLANKS: ClassVar[dict[str, np.generic]] = Results.BLANKS | {"stage": np.int8(FINAL)}

    @property
    def has_own_flag(self) -> Booleans:
        return np.asarray((self.flag != UNKNOWN) & np.isnan(self.threshold))

    @property
    def is_silent(self) -> Booleans:
        """A blank, which says nothing against an earlier result."""
        return np.asarray((self.status == NO_RESULT) & (self.stage != CANCELLED))
