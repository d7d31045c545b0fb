from overread.domain.record import Record
from overread.domain.wording import count, join
from overread.store.database import Database

_COUNTS = """
SELECT (SELECT count(*) FROM tools WHERE revision > 0) AS tools,
    (SELECT coalesce(sum(json_extract(record, '$.results')), 0) FROM tool_records
        WHERE kind = 'holdings') AS results,
    (SELECT count(DISTINCT tool_id) FROM model_versions) AS models,
    (SELECT count(*) FROM datasets) AS datasets,
    (SELECT count(*) FROM cases) AS cases, (SELECT count(*) FROM reports) AS reports,
    (SELECT count(*) FROM runs WHERE operation = 'audit') AS audits
"""


class Inventory(Record):
    """How much a workspace holds, in numbers only."""

    tools: int
    """Those with a profile or results. One that is only weights counts among the models."""
    results: int
    models: int
    datasets: int
    cases: int
    audits: int
    reports: int

    @property
    def is_empty(self) -> bool:
        return not any(self.model_dump().values())

    def __str__(self) -> str:
        numbers = (self.tools, self.results, self.models, self.datasets, self.audits, self.reports)
        nouns = ("tool", "result", "model", "data set", "audit", "report")
        held = [count(*each) for each in zip(numbers, nouns, strict=True) if each[0]]
        return join(held) or "an empty workspace"


def inventory(database: Database) -> Inventory:
    return Inventory(**database.rows(_COUNTS)[0])
