"""What a deployed tool said of each study, and what was later found to be true."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import ClassVar, Self

import numpy as np

from overread.domain.columns import Coded, Columns
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import UNKNOWN

ANALYSED, FAILED, INDETERMINATE, NO_RESULT = range(4)
"""NO_RESULT is an eligible study of which the tool said nothing."""
STATUS_WORDS = ("analysed", "failed", "indeterminate", "no result")
UNDATED = 0
EPOCH = date(1970, 1, 1).toordinal()
ONLY_FINDING = "finding"
"""The finding's name in a feed that names none."""
DESCRIBING = ("patient_id", "scanner", "site", "patient_class", "sex")
"""The coded columns that results, exam lists and labels can fill in for each other."""


@dataclass(frozen=True, eq=False)
class Results(Columns):
    """A row for each study, finding and version. An exam list has the same columns."""

    accession: Coded
    """Or whatever else identifies the study. Never empty."""
    finding: Coded
    version: Coded
    day: Integers
    """Of the study, as `date.toordinal` gives it, or UNDATED."""
    status: Integers
    flag: Integers
    """1, 0, or UNKNOWN: not analysed, or only a score and no threshold."""
    score: Floats
    """On the tool's own scale, which need not be 0 to 1."""
    threshold: Floats
    """What made the flag from the score. NaN where the flag is the tool's own."""
    patient_id: Coded
    scanner: Coded
    site: Coded
    patient_class: Coded
    sex: Coded
    age: Floats
    issued: Integers
    """When the tool gave the result, in seconds since 1970, or 0."""
    batch: Integers
    """The import that brought the row."""
    replaced_by: Integers
    """The import that corrected the row, or 0 while it stands."""

    BLANKS: ClassVar[dict[str, np.generic]] = {
        "day": np.int32(UNDATED),
        "status": np.int8(ANALYSED),
        "flag": np.int8(UNKNOWN),
        "score": np.float64("nan"),
        "threshold": np.float64("nan"),
        "age": np.float32("nan"),
        "issued": np.int64(0),
        "batch": np.int32(0),
        "replaced_by": np.int32(0),
    }

    @property
    def decided(self) -> Booleans:
        """The denominator of a flag rate."""
        return np.asarray((self.status == ANALYSED) & (self.flag != UNKNOWN))

    def standing(self) -> Self:
        return self[self.replaced_by == 0] if self.replaced_by.any() else self

    def of_finding(self, finding: str) -> Self:
        rows = self.finding.equals(finding)
        return self if rows.all() else self[rows]

    def with_thresholds(self, thresholds: Mapping[str, float]) -> Self:
        """Flags for scores that have none. A flag once stored is history, and stays."""
        by_code = np.array([thresholds.get(name, np.nan) for name in self.finding.values])
        limit = by_code[self.finding.codes]
        rows = (self.status == ANALYSED) & (self.flag == UNKNOWN) & np.isfinite(self.score + limit)
        return replace(
            self,
            flag=np.where(rows, self.score >= limit, self.flag).astype(np.int8),
            threshold=np.where(rows, limit, self.threshold),
        )

    def patients(self) -> Integers:
        """A number for each patient. A study without an id is a patient of its own."""
        alone = len(self.patient_id.values) + self.accession.codes
        return np.where(self.patient_id.equals(""), alone, self.patient_id.codes)


@dataclass(frozen=True, eq=False)
class Labels(Columns):
    """A row for each study and finding that somebody has judged."""

    accession: Coded
    """Spelt as in the tool's results."""
    finding: Coded
    value: Integers
    """1, 0, or UNKNOWN for uncertain."""
    source: Coded
    """The review queue that drew the study, or empty for a label table."""
    patient_id: Coded
    scanner: Coded
    site: Coded
    patient_class: Coded
    sex: Coded
    age: Floats
    """These six as a label table states them, for results that do not."""

    BLANKS: ClassVar[dict[str, np.generic]] = {
        "value": np.int8(UNKNOWN),
        "age": np.float32("nan"),
    }
