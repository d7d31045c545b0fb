"""The blobs that records refer to: those that are backed up, checked, and never cleared away."""

from typing import Literal, NamedTuple

from overread.store.database import Database

_USES = """
SELECT 'model', name, sha256 FROM model_versions JOIN tools ON tool_id = tools.id
UNION ALL SELECT 'report', run_id, sha256 FROM reports
UNION ALL SELECT 'scores', id, json_extract(result, '$.provenance.scores_sha256') FROM runs
WHERE operation = 'audit'
UNION ALL SELECT 'pictures', runs.id, json_extract(value, '$.pictures_sha256')
FROM runs, json_each(result, '$.cases') WHERE operation = 'explain'
UNION ALL SELECT 'pictures', id, json_extract(result, '$.mean_edit.pictures_sha256') FROM runs
WHERE operation = 'explain' AND json_type(result, '$.mean_edit') = 'object'
"""


class BlobUse(NamedTuple):
    kind: Literal["model", "report", "scores", "pictures"]
    owner: str
    sha256: str

    def __str__(self) -> str:
        if self.kind == "model":
            return f"model '{self.owner}'"
        return f"{self.kind} of {'audit' if self.kind == 'scores' else 'run'} {self.owner}"


def blob_uses(database: Database) -> list[BlobUse]:
    return [BlobUse(*row) for row in database.rows(_USES)]
