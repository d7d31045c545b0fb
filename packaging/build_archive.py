"""Checksums in the form that `sha256sum --check` reads, and the archive."""

import os
import shutil
import sys
import tarfile
from pathlib import Path

from overread.jobs.installation import CHECKSUMS
from overread.store.files import sha256_of

_WORTH_LINKING = 500_000


def link_duplicates(folder: Path) -> None:
    """PyInstaller copies a library once for each link to it, and torch's is over 300 MB."""
    first: dict[str, Path] = {}
    for file in sorted(_files(folder), key=lambda file: len(file.parts)):
        if ".so" in file.suffixes and file.stat().st_size > _WORTH_LINKING:
            original = first.setdefault(sha256_of(file), file)
            if original != file:
                file.unlink()
                file.symlink_to(os.path.relpath(original, file.parent))


def write_checksums(folder: Path) -> None:
    lines = [_line(file, folder) for file in _files(folder) if file != folder / CHECKSUMS]
    (folder / CHECKSUMS).write_text("".join(lines), encoding="utf-8", newline="\n")


def archive(folder: Path) -> Path:
    """One file, since the file system of a USB stick keeps neither links nor permissions."""
    if sys.platform == "win32":
        file = Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))
    else:
        file = folder.with_name(f"{folder.name}.tar.gz")
        with tarfile.open(file, "w:gz", compresslevel=6) as packed:
            packed.add(folder, folder.name, filter=_for_anyone)
    sums = file.with_name(f"{file.name}.sha256")
    sums.write_text(_line(file, file.parent), encoding="utf-8", newline="\n")
    return file


def _for_anyone(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def _files(folder: Path) -> list[Path]:
    return [at for at in sorted(folder.rglob("*")) if at.is_file() and not at.is_symlink()]


def _line(file: Path, top: Path) -> str:
    return f"{sha256_of(file)}  {file.relative_to(top).as_posix()}\n"
