"""Hashing files, and writing them so that a reader never meets half of one."""

import hashlib
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from overread.domain.errors import InputError
from overread.store.job_notes import note

_DRAFT_NAME = re.compile(r"\.overread-[0-9a-f]{12}\.part")


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A free name beside `path`. What is left under it is removed, even after a kill."""
    draft = path.with_name(f".overread-{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        note("draft", str(draft.absolute()))
        try:
            yield draft
        finally:
            remove_draft(draft)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror}. "
            "Check the free space and your rights in that folder."
        ) from error


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Unlike the standard library's, it is cleared away after a kill."""
    with draft_of(Path(tempfile.gettempdir(), "overread")) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def scratch_folder(copy: str) -> Path | None:
    """For the temporary files of one copy's workers. None if no temporary folder is usable."""
    try:
        return Path(tempfile.gettempdir(), f".overread-{copy}.part")
    except OSError:
        return None


def remove_draft(draft: Path) -> None:
    if _DRAFT_NAME.fullmatch(draft.name):
        with suppress(OSError):
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink()


def put_in_place(draft: Path, path: Path) -> None:
    draft.replace(path)
    # So that the new name outlasts a power cut. Windows and some shares cannot sync a folder.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def creating(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    path.touch(mode=0o600 if private else 0o666, exist_ok=False)
    with path.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    with draft_of(path) as draft:
        with creating(draft, private=private) as stream:
            yield stream
        put_in_place(draft, path)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def check_destination(path: Path, suffix: str) -> None:
    """Refuse now, not after a long job. The suffix also keeps an input from being overwritten."""
    if "\0" in str(path):
        raise InputError("A file name cannot hold a null character. Give another name.")
    try:
        is_folder = path.is_dir()
        folder = next(parent for parent in path.absolute().parents if parent.exists())
    except OSError as error:
        raise InputError(f"{path} cannot be used: {error.strerror}. Give another name.") from error
    if is_folder:
        raise InputError(f"{path} is a folder. Give a file name that ends in {suffix}.")
    if path.suffix.lower() != suffix:
        raise InputError(f"{path} does not end in {suffix}. Give a file name that does.")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Nothing can be written in {folder}. Choose another folder.")
