import json
import os
from pathlib import Path

from platformdirs import user_data_path

from overread.domain.errors import InputError
from overread.domain.settings import Settings
from overread.store.blobs import Blobs
from overread.store.database import Database
from overread.store.datasets import Datasets
from overread.store.migrations import migrate, shipped_migrations
from overread.store.runs import Runs
from overread.store.score_cache import ScoreCache
from overread.store.tools import Tools


def user_folder() -> Path:
    """Holds the default workspace, and the language models that all workspaces share."""
    return Path(os.environ.get("OVERREAD_HOME") or user_data_path("overread", appauthor=False))


def default_folder() -> Path:
    return Path(os.environ.get("OVERREAD_WORKSPACE") or user_folder() / "workspace")


class Workspace:
    """The folder that holds all that Overread stores. It is created when missing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        self.database = Database(self.folder / "workspace.sqlite")
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.database.path.exists():
                self.database.path.touch(mode=0o600)
        except OSError as error:
            raise InputError(
                f"The workspace cannot be made at {self.folder}: {error.strerror}. "
                "Choose a folder that you may write to."
            ) from error
        migrate(self.database, self.folder / "backups", shipped_migrations())
        self.keys_folder = self.folder / "keys"
        self.blobs = Blobs(self.folder / "blobs")
        self.tools = Tools(self.database, self.blobs)
        self.datasets = Datasets(self.database)
        self.runs = Runs(self.database)
        self.score_cache = ScoreCache(self.folder / "cache" / "scores.sqlite")

    def settings(self) -> Settings:
        rows = self.database.rows("SELECT name, value FROM settings")
        return Settings.model_validate({name: json.loads(value) for name, value in rows})

    def save_settings(self, settings: Settings) -> None:
        values = settings.model_dump(mode="json")
        with self.database.transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO settings VALUES (?, ?)",
                [(name, json.dumps(value)) for name, value in values.items()],
            )
