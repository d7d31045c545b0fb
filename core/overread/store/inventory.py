from overread.domain.record import Record
from overread.domain.wording import count, join
from overread.store.database import Database

_COUNTS = """
SELECT (SELECT count(*) FROM tools) AS models, (SELECT count(*) FROM datasets) AS datasets,
    (SELECT count(*) FROM cases) AS cases, (SELECT count(*) FROM reports) AS reports,
    (SELECT count(*) FROM runs WHERE operation = 'audit') AS audits
"""


class Inventory(Record):
    """How much a workspace holds, in numbers only."""

    models: int
    datasets: int
    cases: int
    audits: int
    reports: int

    @property
    def is_empty(self) -> bool:
        return not any(self.model_dump().values())

    def __str__(self) -> str:
        numbers = (self.models, self.datasets, self.audits, self.reports)
        return join(list(map(count, numbers, ("model", "data set", "audit", "report"))))


def inventory(database: Database) -> Inventory:
    return Inventory(**database.rows(_COUNTS)[0])
