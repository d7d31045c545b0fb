"""A tool's labelled results, with how many studies each stands for."""

import hashlib
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from overread.domain.columns import Coded, Columns
from overread.domain.record import Floats, Integers
from overread.domain.strata import Factor
from overread.domain.training import Part, Population, Role

FACTORS: tuple[Factor, ...] = ("scanner", "site", "patient_class", "sex", "age")


@dataclass(frozen=True, eq=False)
class ToolCases(Columns):
    """A row for each study and finding that has a score and a definite label."""

    accession: Coded
    finding: Coded
    patient: Coded
    truth: Integers
    flag: Integers
    """As the tool raised it."""
    score: Floats
    weight: Floats
    scanner: Coded
    site: Coded
    patient_class: Coded
    sex: Coded
    age: Coded

    BLANKS: ClassVar[dict[str, np.generic]] = {
        "truth": np.int8(0),
        "flag": np.int8(0),
        "score": np.float64("nan"),
        "weight": np.float64(1),
    }

    def of_finding(self, finding: str) -> "ToolCases":
        return self[self.finding.equals(finding)]

    def patients_with(self, truth: int) -> int:
        return len(np.unique(self.patient.codes[self.truth == truth]))

    def part(self, role: Role, population: Population, data: str) -> Part:
        columns = self.accession.texts(), self.finding.texts(), self.score, self.truth
        rows = sorted("\t".join(map(str, row)) for row in zip(*columns, strict=True))
        return Part(
            role=role,
            population=population,
            data=data,
            split=None,
            studies=len(self.accession.used()),
            images=0,
            patients=len(self.patient.used()),
            present={at: int(self.of_finding(at).truth.sum()) for at in self.finding.used()},
            sha256=hashlib.sha256("\n".join(rows).encode()).hexdigest(),
        )
