"""Checksums in the form that `sha256sum --check` reads, and the archive."""

import hashlib
import shutil
import sys
import tarfile
from pathlib import Path

from overread.jobs.installation import CHECKSUMS


def write_checksums(folder: Path) -> None:
    files = (at for at in sorted(folder.rglob("*")) if at.is_file() and not at.is_symlink())
    lines = [_line(file, folder) for file in files if file != folder / CHECKSUMS]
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


def _line(file: Path, top: Path) -> str:
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return f"{digest}  {file.relative_to(top).as_posix()}\n"
