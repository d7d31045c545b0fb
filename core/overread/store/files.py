"""Hashing files, and writing them so that a reader never meets half of one."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from overread.domain.errors import InputError


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".overread-{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror}. "
            "Check the free space and your rights in that folder."
        ) from error


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def check_destination(path: Path, suffix: str) -> None:
    """Refuse now, not after a long job. The suffix also keeps an input from being overwritten."""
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
