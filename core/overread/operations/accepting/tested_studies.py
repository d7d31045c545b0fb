"""Which studies a tool has been tested on.

Kept by study, so that adding cases or correcting a label does not make an old sample look new.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from overread.domain.acceptance import EarlierRun
from overread.domain.columns import Coded, Columns
from overread.domain.record import Integers
from overread.store.tool_files import ToolFile

_KIND = "acceptance_studies"


@dataclass(frozen=True, eq=False)
class TestedStudies(Columns):
    accession: Coded
    first_run: Integers
    """A position among the tool's acceptance runs."""

    BLANKS: ClassVar[dict[str, np.generic]] = {"first_run": np.int32(0)}

    @classmethod
    def of(cls, file: ToolFile) -> "TestedStudies":
        return file.table(_KIND, cls)

    def first_runs(self, studies: Coded) -> Integers:
        """Of those of the studies that were tested before, each once."""
        return self.first_run[np.isin(self.accession.codes, studies.codes_in(self.accession))]


def keep_run(file: ToolFile, run: EarlierRun, studies: Coded) -> None:
    tested = TestedStudies.of(file)
    if new := studies[studies.codes_in(tested.accession) < 0].used():
        position = len(file.records("acceptance", EarlierRun))
        added = TestedStudies.build(accession=new, first_run=np.full(len(new), position))
        file.write(_KIND, TestedStudies.joined([tested, added]) if len(tested) else added)
    file.put("acceptance", run, key=run.run)
