"""A model's files, in a folder or a zip archive. Nothing outside is read, nothing unpacked."""

import io
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Protocol

from overread_models.errors import ModelError, damaged

MOST_BYTES = 8 * 2**30
_MOST_FILES = 100_000
_DEEPEST = 3
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError)


class Container(Protocol):
    def names(self) -> list[str]: ...

    def read(self, name: str) -> bytes: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def names(self) -> list[str]:
        patterns = ("/".join("*" * depth) for depth in range(1, _DEEPEST + 1))
        found = (each for pattern in patterns for each in self._path.glob(pattern))
        return _visible(at.relative_to(self._path).as_posix() for at in found if at.is_file())

    def read(self, name: str) -> bytes:
        path = self._path / inside(name)
        if not path.resolve().is_relative_to(self._path.resolve()):
            raise _outside(name)
        if not path.is_file():
            raise _absent(name)
        return read_file(path)


class Archive:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        # Some Windows programs write backslashes.
        self._members = {name.replace("\\", "/"): name for name in archive.namelist()}

    def names(self) -> list[str]:
        return _visible(name for name in self._members if not name.endswith("/"))

    def read(self, name: str) -> bytes:
        if inside(name) not in self._members:
            raise _absent(name)
        return self._archive.read(self._members[inside(name)])


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise _too_large()
        if not path.is_file():
            raise ModelError(f"{path} is not an ordinary file. Choose the model's file.")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"The checkpoint {path} cannot be read: {error.strerror}.") from error


def open_archive(content: bytes) -> zipfile.ZipFile:
    """Checked here, because torch reads past a wrong checksum without a word."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = archive.infolist()
        if len(members) > _MOST_FILES or sum(each.file_size for each in members) > MOST_BYTES:
            raise _too_large()
        if any(each.flag_bits & 1 for each in members):
            raise ModelError("The archive has a password. Unpack it, and add what it holds.")
        # torch can be told to write no checksums.
        for member in (each for each in members if each.CRC):
            with archive.open(member) as stream:
                while stream.read(2**22):
                    pass
    except ModelError:
        raise
    except _ZIP_FAULTS as error:
        raise damaged("file") from error
    return archive


def write_archive(path: Path, files: dict[str, bytes]) -> None:
    """The same files always give the same bytes, and so the same SHA-256."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, content)


def inside(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if not path.parts or ".." in path.parts or "\0" in name or PureWindowsPath(name).anchor:
        raise _outside(name)
    return path.as_posix()


def _visible(names: Iterable[str]) -> list[str]:
    def hidden(name: str) -> bool:
        return any(part.startswith((".", "__MACOSX")) for part in name.split("/"))

    return sorted(name for name in names if not hidden(name))


def _outside(name: str) -> ModelError:
    return ModelError(
        f"The model refers to '{name}', which is outside its own folder, so Overread does not "
        "read it. Copy all its files, not links to them, into one folder."
    )


def _absent(name: str) -> ModelError:
    return ModelError(f"The model needs the file {name}, which is not beside it. Copy that too.")


def _too_large() -> ModelError:
    return ModelError(
        f"The model is larger than {MOST_BYTES // 2**30} GB or has more than {_MOST_FILES:,} "
        "parts. Ask its author for the weights alone."
    )
