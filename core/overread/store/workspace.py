import json
import os
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from platformdirs import user_data_path

from overread.domain.errors import Damaged, InputError
from overread.domain.settings import Settings
from overread.store.blobs import Blobs
from overread.store.database import Database
from overread.store.datasets import Datasets
from overread.store.history import History
from overread.store.job_notes import taking_notes
from overread.store.leftovers import Leftovers
from overread.store.locks import Locks
from overread.store.log import Log
from overread.store.migrations import format_version, migrate, shipped_migrations
from overread.store.runs import Runs
from overread.store.score_cache import ScoreCache
from overread.store.tool_files import ToolFiles
from overread.store.tools import Tools

DATABASE_NAME = "workspace.sqlite"
# A tool's results lie wholly in the database, so nothing else need show that there was one.
_MARK_NAME = "workspace.used"


def user_folder() -> Path:
    """Holds the default workspace, and the language models that all workspaces share."""
    return Path(os.environ.get("OVERREAD_HOME") or user_data_path("overread", appauthor=False))


def default_folder() -> Path:
    return Path(os.environ.get("OVERREAD_WORKSPACE") or user_folder() / "workspace")


class Workspace:
    """The folder that holds all that Overread stores. It is created when missing.

    One that is read-only or damaged still opens, so that it can be read, examined or restored.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().absolute()
        self.database = Database(self.folder / DATABASE_NAME)
        self.keys_folder = self.folder / "keys"
        self.backups_folder = self.folder / "backups"
        self.blobs = Blobs(self.folder / "blobs")
        self.tools = Tools(self.database, self.blobs)
        self.tool_files = ToolFiles(self.database)
        self.datasets = Datasets(self.database)
        self.runs = Runs(self.database)
        self.history = History(self.database)
        self.score_cache = ScoreCache(
            self.folder / "cache" / "scores.sqlite", on_damage=self._tell_of_the_cache
        )
        self.site_cache = self.folder / "cache" / "site"
        """Small copies of the images that explanations draw on, and priors fitted to them."""
        self.assistant_cache = self.folder / "cache" / "assistant"
        self.locks = Locks(self.folder / "locks")
        self.log = Log(self.folder / "logs")
        self.notices: deque[str] = deque()
        """What has been put right unasked, until a front end has told the user."""
        self._leftovers = Leftovers(self.locks, self.database, self.blobs, self.keys_folder)
        self._opened = False
        self._create()
        try:
            self._enter()
            with suppress(Damaged):
                self.require_readable()
        except BaseException:
            self.close()
            raise
        if self.locks.entered:
            self._clear_up_after_kills()

    def close(self) -> None:
        self.locks.leave()

    def require_readable(self) -> None:
        if self._opened:
            return
        # Without this, a lost database would pass for a new workspace.
        mark = self.folder / _MARK_NAME
        if (mark.exists() or self.blobs.all()) and format_version(self.database) == 0:
            raise self.database.damaged("it is empty, though the workspace has been in use")
        with self.locks.turn() if self.locks.entered else nullcontext():
            migrate(self.database, self.backups_folder, shipped_migrations())
        # A read-only workspace must still open.
        with suppress(OSError):
            if not mark.exists():
                mark.touch(mode=0o600)
        self._opened = True

    def why_unwritable(self) -> str | None:
        if not self.folder.is_dir():
            return "its folder is gone"
        if not all(os.access(path, os.W_OK) for path in (self.folder, self.database.path)):
            return "it is read-only" if self.database.path.exists() else "its database is gone"
        return self._enter()

    def require_writable(self) -> None:
        if reason := self.why_unwritable():
            raise InputError(
                f"Nothing can be stored in the workspace {self.folder}: {reason}. Check the disk "
                "and your rights in that folder, or choose another workspace."
            )

    @contextmanager
    def job(self, run: str) -> Iterator[None]:
        """Whatever is half done within it is cleared up: at its end, or after a kill."""
        succeeded = False
        with taking_notes(self.locks, run) as notes:
            try:
                yield
                succeeded = True
            finally:
                if self.locks.entered:
                    with self._clearing_up():
                        self._leftovers.after_job(notes, succeeded=succeeded)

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

    def _create(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.database.path.exists():
                self.database.path.touch(mode=0o600)
        except OSError as error:
            raise InputError(
                f"The workspace cannot be made at {self.folder}: {error.strerror}. "
                "Choose a folder that you may write to."
            ) from error

    def _enter(self) -> str | None:
        """Why this copy cannot make itself known to others, which it must do before it writes."""
        try:
            if not self.locks.entered:
                self.locks.enter()
        except OSError as error:
            return error.strerror or "it cannot be locked"
        return None

    def _clear_up_after_kills(self) -> None:
        with self._clearing_up():
            for job in self._leftovers.after_kills():
                self.log.write("interrupted", job.operation, job.run)
                self.notices.append(f"{job} Nothing stored before it was lost.")

    @contextmanager
    def _clearing_up(self) -> Iterator[None]:
        """Litter is harmless, so a failure to clear it must not hide how a job ended."""
        try:
            yield
        except (InputError, OSError, ValueError, sqlite3.DatabaseError) as error:
            self.log.write("not cleared up", error=error)

    def _tell_of_the_cache(self) -> None:
        self.log.write("cache rebuilt")
        self.notices.append("The score cache was damaged, so its scores are computed afresh.")
