"""Reading a file by a path that may lead through zip archives, as in export.zip/DICOM/IM1.

Nothing is ever unpacked to disk, so an archive cannot write anywhere.
"""

import hashlib
import io
import re
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from overread.imaging import limits
from overread.imaging.faults import NotAnImage, UnusableImage, decoding

_ENCRYPTED, _NAMES_IN_UTF8 = 0x1, 0x800
_KEPT_OPEN = 4


@dataclass
class Listing:
    """An archive's files at every depth, by their paths within it."""

    files: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    unpacked: int = 0


class _OverLimit(UnusableImage):
    """Refuses the outermost archive, however deep it is raised."""


class _Archive:
    def __init__(self, source: Path | io.BytesIO) -> None:
        self.zip = zipfile.ZipFile(source)
        named = [(_name(entry), entry) for entry in self.zip.infolist()]
        named = [(name, entry) for name, entry in named if not name.endswith("/")]
        self.members = dict(named)
        self.times_named = Counter(name for name, _ in named)

    def fault(self, name: str) -> str | None:
        entry = self.members[name]
        if re.match(r"/|[A-Za-z]:|$", name) or ".." in name.split("/"):
            return "its path leads outside the archive"
        if self.times_named[name] > 1:
            return "the archive holds several files of this name"
        if entry.flag_bits & _ENCRYPTED:
            return "it has a password; unpack the archive, and add the folder"
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return "its compression is not read; unpack the archive, and add the folder"
        return None

    def open(self, name: str) -> io.BytesIO:
        if name not in self.members:
            raise UnusableImage("it is not in its archive")
        if fault := self.fault(name):
            raise UnusableImage(fault)
        entry = self.members[name]
        with self.zip.open(entry) as stream:
            return io.BytesIO(limits.read_exactly(stream, entry.file_size))


class Files:
    """Keeps the last few archives open, as reading one's list of files is slow."""

    def __init__(self) -> None:
        self._archives: dict[Path, _Archive] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        while self._archives:
            self._archives.popitem()[1].zip.close()

    def open(self, path: Path) -> io.BufferedReader | io.BytesIO:
        with decoding():
            if path.is_file():
                return path.open("rb")
            if path.exists():
                raise NotAnImage("it is not an ordinary file")
            holder = next((each for each in path.parents if self._is_archive(each)), None)
            if holder is None:
                return path.open("rb")
            return self._archive(holder).open(path.relative_to(holder).as_posix())

    def sha256(self, path: Path) -> str:
        with decoding(), self.open(path) as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def list_archive(self, path: Path) -> Listing:
        listing = Listing()
        with decoding():
            self._list(path, "", listing, path.stat().st_size, 1)
        return listing

    def _list(self, path: Path, prefix: str, listing: Listing, packed: int, depth: int) -> None:
        archive = self._archive(path)
        listing.unpacked += sum(entry.file_size for entry in archive.members.values())
        _check_totals(listing, len(archive.members), packed, depth)
        for name, fault in [(name, archive.fault(name)) for name in archive.members]:
            if fault:
                listing.refused[prefix + name] = fault
            elif not named_as_archive(Path(name)):
                listing.files.append(prefix + name)
            else:
                try:
                    with decoding():
                        self._list(path / name, f"{prefix}{name}/", listing, packed, depth + 1)
                except _OverLimit:
                    raise
                except UnusableImage as error:
                    listing.refused[prefix + name] = str(error)

    def _is_archive(self, path: Path) -> bool:
        """A folder may be named like one, on disk or inside an archive."""
        if not named_as_archive(path) or path.is_dir():
            return False
        if path in self._archives or path.is_file():
            return True
        holder = next((each for each in path.parents if self._is_archive(each)), None)
        if holder is None:
            return False
        return path.relative_to(holder).as_posix() in self._archive(holder).members

    def _archive(self, path: Path) -> _Archive:
        if (archive := self._archives.pop(path, None)) is None:
            if path.is_file():
                archive = _Archive(path)
            else:
                with self.open(path) as stream:
                    archive = _Archive(io.BytesIO(stream.read()))
        self._archives[path] = archive
        if len(self._archives) > _KEPT_OPEN:
            self._archives.pop(next(iter(self._archives))).zip.close()
        return archive


def named_as_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.name.startswith("._")


def _check_totals(listing: Listing, more: int, packed: int, depth: int) -> None:
    if depth > limits.MAX_ARCHIVE_DEPTH:
        raise _OverLimit(f"it nests archives over {limits.MAX_ARCHIVE_DEPTH} deep, the limit")
    if len(listing.files) + len(listing.refused) + more > limits.MAX_ARCHIVE_FILES:
        raise _OverLimit(f"it holds over {limits.MAX_ARCHIVE_FILES:,} files, the limit")
    if listing.unpacked > limits.MAX_ARCHIVE_BYTES:
        size = limits.MAX_ARCHIVE_BYTES // limits.GIGABYTE
        raise _OverLimit(f"it unpacks to over {size:,} GB, the limit")
    try:
        limits.check_expansion(packed, listing.unpacked)
    except UnusableImage as error:
        raise _OverLimit(str(error)) from error


def _name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _NAMES_IN_UTF8:
        # Windows in Western Europe writes code page 850; many programs write UTF-8 unannounced.
        with suppress(UnicodeError):
            raw = name.encode("cp437")
            name = raw.decode("cp850")
            name = raw.decode()
    return re.sub(r"(^|(?<=/))(\./)+|(?<=/)/+", "", name.replace("\\", "/"))
