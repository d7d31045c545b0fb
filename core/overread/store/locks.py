"""Who has a workspace open. The system frees each lock when its process ends, however it ends."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from overread.domain.errors import InputError

_TURN_SECONDS = 30
_OWNED_FILE = re.compile(r"([0-9a-f]{12})\.(lock|[\w-]+\.notes)")


class Locks:
    """Each open copy holds a lock of its own, and names its files in the folder after it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.copy = secrets.token_hex(6)
        self._own = FileLock(folder / f"{self.copy}.lock", thread_local=False)
        self._window = FileLock(folder / "window.lock", thread_local=False)
        self._turn = FileLock(folder / "turn.lock")

    @property
    def entered(self) -> bool:
        return self._own.is_locked

    @contextmanager
    def turn(self) -> Iterator[None]:
        """While one copy has its turn, no other enters, clears up or lays claim to a blob."""
        self.folder.mkdir(exist_ok=True)
        try:
            self._turn.acquire(timeout=_TURN_SECONDS)
        except Timeout as error:
            raise InputError(
                f"Another copy of Overread is restoring or upgrading {self.folder.parent}. "
                "Try again when it has finished."
            ) from error
        try:
            yield
        finally:
            self._turn.release()

    def enter(self) -> None:
        with self.turn():
            if not self.entered:
                self._own.acquire(blocking=False)

    def claim_window(self) -> None:
        try:
            self._window.acquire(blocking=False)
        except Timeout as error:
            raise InputError(
                f"Overread's window is already open on the workspace {self.folder.parent}. Use "
                "that window, or close it first. Commands can run beside it."
            ) from error

    def others(self) -> dict[str, bool]:
        """Whether each other copy that has files here is still running. Call it in a turn."""
        names = (_OWNED_FILE.fullmatch(path.name) for path in self.folder.iterdir())
        copies = {name[1] for name in names if name} - {self.copy}
        return {copy: self._is_running(copy) for copy in copies}

    def notes_of(self, copy: str = "*") -> list[Path]:
        return sorted(self.folder.glob(f"{copy}.*.notes"))

    def leave(self) -> None:
        self._window.release(force=True)
        if self.entered:
            self._own.release(force=True)
            with suppress(OSError):
                Path(self._own.lock_file).unlink()

    def _is_running(self, copy: str) -> bool:
        path = self.folder / f"{copy}.lock"
        try:
            with FileLock(path).acquire(blocking=False):
                pass
        except (Timeout, PermissionError):
            # Another user's lock cannot be tried, and so is respected.
            return True
        path.unlink(missing_ok=True)
        return False
