import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from overread.domain.errors import InputError
from overread.domain.runs import now
from overread.domain.tools import Learnt, ModelVersion
from overread.store.blobs import Blobs
from overread.store.database import Database
from overread.store.job_notes import note
from overread.store.names import unknown_name
from overread_models.card import ModelCard

_LATEST = """
SELECT name, model_versions.* FROM tools JOIN model_versions ON tool_id = tools.id
WHERE version = (SELECT max(version) FROM model_versions WHERE tool_id = tools.id)
ORDER BY name
"""
_VERSIONS = """
SELECT name, model_versions.* FROM tools JOIN model_versions ON tool_id = tools.id
WHERE name = ? ORDER BY version
"""
_NAMED = "(SELECT id FROM tools WHERE name = ?)"
# A revision of 0 stands for a tool that has nothing but weights.
_REVISED = "UPDATE tools SET revision = revision + 1 WHERE name = ? AND revision > 0"
_LEARNT = "SELECT record FROM tool_records WHERE kind = 'learnt' AND key = ?"
_REMEMBER = f"INSERT OR REPLACE INTO tool_records VALUES ({_NAMED}, 'learnt', ?, ?)"
_FORGET = f"DELETE FROM tool_records WHERE tool_id = {_NAMED} AND kind IN ('learnt', 'pinned case')"


def insert_version(
    connection: sqlite3.Connection, model: ModelVersion, learnt: Learnt | None = None
) -> None:
    facts = (model.sha256, model.card.model_dump_json(), model.library, model.parameters)
    try:
        connection.execute(
            f"INSERT INTO model_versions VALUES ({_NAMED}, ?, ?, ?, ?, ?, ?)",
            (model.name, model.version, *facts, model.added_at),
        )
    except sqlite3.IntegrityError as error:
        raise InputError(f"There is already a model named '{model.name}'.") from error
    # A copy under another name, such as an approved candidate, has learnt the same.
    if (learnt := learnt or _learnt(connection, model)) != Learnt():
        connection.execute(_REMEMBER, (model.name, _learnt_key(model), learnt.model_dump_json()))


def _learnt(connection: sqlite3.Connection, model: ModelVersion) -> Learnt:
    rows = connection.execute(_LEARNT, (_learnt_key(model),))
    kept = [Learnt.model_validate_json(row["record"]) for row in rows]
    return Learnt(
        fit=frozenset(mark for each in kept for mark in each.fit),
        select=frozenset(mark for each in kept for mark in each.select),
    )


def _learnt_key(model: ModelVersion) -> str:
    """A threshold or a calibration is learnt too, and leaves the weights as they were."""
    rules = model.card.model_dump_json(include={"thresholds", "calibration"})
    return hashlib.sha256(f"{model.sha256} {rules}".encode()).hexdigest()


class Tools:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs
        self._on_trial: dict[str, ModelVersion] = {}

    def all(self) -> list[ModelVersion]:
        return [self._version(row) for row in self._database.rows(_LATEST)]

    def find(self, name: str) -> ModelVersion | None:
        return next((model for model in self.all() if model.name == name), None)

    @contextmanager
    def on_trial(self, model: ModelVersion) -> Iterator[None]:
        """`get` knows it meanwhile, though it is not stored, so a kill leaves no untested model."""
        names = (model.name, f"{model.name}@{model.version}")
        self._on_trial |= dict.fromkeys(names, model)
        try:
            yield
        finally:
            for name in names:
                self._on_trial.pop(name, None)

    def versions(self, name: str) -> list[ModelVersion]:
        """Oldest first. They are numbered from 1, and only ever removed together."""
        return [self._version(row) for row in self._database.rows(_VERSIONS, name)]

    def get(self, name: str) -> ModelVersion:
        """The newest version, or for NAME@1 the first."""
        if model := self.find(name) or self._on_trial.get(name):
            return model
        stem, _, number = name.rpartition("@")
        if not (versions := {str(each.version): each for each in self.versions(stem)}):
            raise unknown_name("model", name, [model.name for model in self.all()], "model add")
        if number not in versions:
            raise InputError(f"'{stem}' has no version '{number}'. It has: {', '.join(versions)}.")
        return versions[number]

    def add(
        self,
        name: str,
        sha256: str,
        card: ModelCard,
        library: str,
        parameters: int,
        version: int = 1,
        learnt: Learnt | None = None,
    ) -> ModelVersion:
        model = ModelVersion(
            name=name,
            version=version,
            sha256=sha256,
            card=card,
            library=library,
            parameters=parameters,
            added_at=now(),
            weights=self._blobs.path(sha256),
        )
        with self._database.transaction() as connection:
            # A tool that is known by its results may gain weights.
            connection.execute("INSERT OR IGNORE INTO tools (name) VALUES (?)", (name,))
            insert_version(connection, model, learnt)
            connection.execute(_REVISED, (name,))
        return self.get(name)

    def learnt(self, model: ModelVersion) -> Learnt:
        """Empty for a model that was made elsewhere."""
        with self._database.connect() as connection:
            return _learnt(connection, model)

    def remove(self, name: str) -> None:
        """Only the weights, of every version. The tool stays if anything else is kept for it."""
        if not (versions := self.versions(name)):
            whole = self.get(name).name
            raise InputError(f"Versions are only removed together. Remove '{whole}' for them all.")
        for model in versions:
            note("spare blob", model.sha256)
        with self._database.transaction() as connection:
            connection.execute(f"DELETE FROM model_versions WHERE tool_id = {_NAMED}", (name,))
            connection.execute(_FORGET, (name,))
            connection.execute("DELETE FROM tools WHERE name = ? AND revision = 0", (name,))
            connection.execute(_REVISED, (name,))

    def remove_whole(self, name: str) -> None:
        """The tool, with its weights and all that is kept for it."""
        for model in self.versions(name):
            note("spare blob", model.sha256)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM tools WHERE name = ?", (name,))

    def _version(self, row: sqlite3.Row) -> ModelVersion:
        return ModelVersion(
            name=row["name"],
            version=row["version"],
            sha256=row["sha256"],
            card=ModelCard.model_validate_json(row["card"]),
            library=row["library"],
            parameters=row["parameters"],
            added_at=row["added_at"],
            weights=self._blobs.path(row["sha256"]),
        )
