import hashlib
import shutil
from pathlib import Path

from overread.domain.errors import InputError
from overread.store.files import replacing, sha256_of, write_whole


class Blobs:
    """Files named by their SHA-256."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, sha256: str) -> Path:
        return self._folder / sha256

    def is_whole(self, sha256: str) -> bool:
        path = self.path(sha256)
        return path.is_file() and sha256_of(path) == sha256

    def put(self, content: bytes) -> str:
        sha256 = hashlib.sha256(content).hexdigest()
        write_whole(self.path(sha256), content)
        return sha256

    def put_file(self, source: Path, sha256: str) -> None:
        if self.is_whole(sha256):
            return
        with replacing(self.path(sha256)) as copy, source.open("rb") as original:
            shutil.copyfileobj(original, copy)
        if not self.is_whole(sha256):
            self.path(sha256).unlink()
            raise InputError(f"{source.name} changed while it was being added. Add it again.")

    def read(self, sha256: str) -> bytes:
        if not self.is_whole(sha256):
            raise InputError(
                f"The stored file {self.path(sha256)} is missing or damaged. "
                "Restore it from a copy of the workspace."
            )
        return self.path(sha256).read_bytes()
