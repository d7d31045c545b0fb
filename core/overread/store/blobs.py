import hashlib
import re
import shutil
from pathlib import Path

from overread.domain.errors import Damaged, InputError
from overread.store.database import RESTORE_ADVICE
from overread.store.files import replacing, sha256_of, write_whole
from overread.store.job_notes import note

_NAME = re.compile("[0-9a-f]{64}")


class Blobs:
    """Files named by their SHA-256. `blob_uses` must know of each kind of record that has one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, sha256: str) -> Path:
        return self._folder / sha256

    def all(self) -> set[str]:
        return {path.name for path in self._folder.glob("*") if _NAME.fullmatch(path.name)}

    def is_whole(self, sha256: str) -> bool:
        path = self.path(sha256)
        try:
            return bool(_NAME.fullmatch(sha256)) and path.is_file() and sha256_of(path) == sha256
        except OSError:
            return False

    def put(self, content: bytes) -> str:
        sha256 = hashlib.sha256(content).hexdigest()
        note("new blob", sha256)
        write_whole(self.path(sha256), content)
        return sha256

    def put_file(self, source: Path, sha256: str) -> None:
        note("new blob", sha256)
        if self.is_whole(sha256):
            return
        with replacing(self.path(sha256)) as copy, source.open("rb") as original:
            shutil.copyfileobj(original, copy)
        if not self.is_whole(sha256):
            self.path(sha256).unlink()
            raise InputError(f"{source.name} changed while it was being added. Add it again.")

    def read(self, sha256: str) -> bytes:
        if not self.is_whole(sha256):
            raise Damaged(
                f"The stored file {self.path(sha256)} is missing or damaged. {RESTORE_ADVICE}"
            )
        return self.path(sha256).read_bytes()
