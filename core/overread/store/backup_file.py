"""A backup: a ZIP of the database, its blobs and public certificates, with a list of hashes."""

import hashlib
import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import Field, ValidationError

from overread.domain.errors import InputError
from overread.domain.record import Record

BACKUP_FORMAT = 1
MANIFEST_NAME = "manifest.json"
_MANIFEST_BYTES = 50_000_000
_CHUNK_BYTES = 1 << 20
# Fixed shapes, none of which can lead out of a folder.
_MEMBER_NAME = r"^(workspace\.sqlite|blobs/[0-9a-f]{64}|keys/restored-[0-9a-f]{16}\.pem)$"
# Zipfile raises RuntimeError for an encrypted member, and for a method that it lacks.
_UNREADABLE = (BadZipFile, EOFError, ValueError, zlib.error, lzma.LZMAError, OSError, RuntimeError)

OnBytes = Callable[[int], None]


class Member(Record):
    sha256: str
    size: int = Field(ge=0)


class Manifest(Record):
    kind: Literal["overread backup"]
    backup_format: int
    workspace_format: int
    version: str
    created_at: str
    files: dict[Annotated[str, Field(pattern=_MEMBER_NAME)], Member]

    @property
    def size(self) -> int:
        return sum(member.size for member in self.files.values())


def new_archive(stream: IO[bytes]) -> ZipFile:
    # Weights and PDFs hardly shrink, so the quickest level will do.
    return ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1)


def add_member(archive: ZipFile, name: str, source: Path, on_bytes: OnBytes) -> Member:
    digest, size = hashlib.sha256(), 0
    with source.open("rb") as original, archive.open(name, "w", force_zip64=True) as copy:
        while chunk := original.read(_CHUNK_BYTES):
            copy.write(chunk)
            digest.update(chunk)
            size += len(chunk)
            on_bytes(len(chunk))
    return Member(sha256=digest.hexdigest(), size=size)


class BackupReader:
    def __init__(self, path: Path, newest_workspace_format: int) -> None:
        self.path = path
        try:
            self._archive = ZipFile(path)
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise InputError(
                f"{path} cannot be read: {error.strerror}. Give the file that "
                "`overread backup` wrote."
            ) from error
        except _UNREADABLE as error:
            raise self.refusal("it is cut short, or is not a ZIP file") from error
        try:
            self.manifest = self._read_manifest(newest_workspace_format)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._archive.close()

    def chunks(self, name: str) -> Iterator[bytes]:
        """Raises after the last of them if they are not what was backed up."""
        digest = hashlib.sha256()
        with self._reading(name), self._archive.open(name) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                digest.update(chunk)
                yield chunk
        if digest.hexdigest() != self.manifest.files[name].sha256:
            raise self.refusal(f"{name} does not match its checksum")

    def refusal(self, why: str) -> InputError:
        return InputError(
            f"{self.path} is not a whole Overread backup: {why}. Nothing was restored; use "
            "another backup."
        )

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE as error:
            raise self.refusal(f"{name} cannot be read") from error

    def _read_manifest(self, newest_workspace_format: int) -> Manifest:
        members = self._archive.infolist()
        if MANIFEST_NAME not in self._archive.namelist():
            raise self.refusal(f"it has no {MANIFEST_NAME}")
        with self._reading(MANIFEST_NAME), self._archive.open(MANIFEST_NAME) as stream:
            content = json.loads(stream.read(_MANIFEST_BYTES))
        # Before the rest, since a newer release may list what this one would not accept.
        newest = {"backup_format": BACKUP_FORMAT, "workspace_format": newest_workspace_format}
        for key, limit in newest.items():
            found = content.get(key) if isinstance(content, dict) else None
            if isinstance(found, int) and found > limit:
                raise self.too_new()
        try:
            manifest = Manifest.model_validate(content)
        except ValidationError as error:
            raise self.refusal(f"its {MANIFEST_NAME} is not one that Overread writes") from error
        # Zipfile gives no more bytes than a member's stated size, so this bounds them too.
        held = [(at.filename, at.file_size) for at in members if at.filename != MANIFEST_NAME]
        if sorted(held) != sorted((name, at.size) for name, at in manifest.files.items()):
            raise self.refusal("its files are not those that it lists")
        for name, member in manifest.files.items():
            if name.startswith("blobs/") and name != f"blobs/{member.sha256}":
                raise self.refusal(f"{name} does not match its checksum")
        return manifest

    def too_new(self) -> InputError:
        return InputError(
            f"{self.path} was written by a newer Overread. Nothing was restored; install the "
            "newer release."
        )
