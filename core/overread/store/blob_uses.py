"""The blobs that records refer to: those that are backed up, checked, and never cleared away."""

from typing import Literal, NamedTuple

from overread.store.database import Database

_USES = """
SELECT 'model', name, sha256 FROM model_versions JOIN tools ON tool_id = tools.id
UNION ALL SELECT 'report', run_id, sha256 FROM reports
UNION ALL SELECT 'scores', id, json_extract(result, '$.provenance.scores_sha256') FROM runs
WHERE operation = 'audit'
"""


class BlobUse(NamedTuple):
    kind: Literal["model", "report", "scores"]
    owner: str
    sha256: str

    def __str__(self) -> str:
        if self.kind == "model":
            return f"model '{self.owner}'"
        return f"{self.kind} of {'run' if self.kind == 'report' else 'audit'} {self.owner}"


def blob_uses(database: Database) -> list[BlobUse]:
    return [BlobUse(*row) for row in database.rows(_USES)]
