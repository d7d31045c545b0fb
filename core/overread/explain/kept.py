"""Slow results, kept in the workspace's cache. Any of them can be made again."""

import hashlib
from contextlib import suppress
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from overread.domain.errors import InputError
from overread.domain.version import __version__
from overread.store.files import write_whole

_MOST_FILES = 24
_DIGEST_BYTES = 32


class Kept:
    def __init__(self, folder: Path, *made_from: object) -> None:
        name = hashlib.sha256(repr((__version__, made_from)).encode()).hexdigest()
        self._path = folder / f"{name}.kept"

    def read(self) -> dict[str, Tensor] | None:
        with suppress(OSError, SafetensorError):
            content = self._path.read_bytes()
            if hashlib.sha256(content[_DIGEST_BYTES:]).digest() == content[:_DIGEST_BYTES]:
                self._path.touch()
                return safetensors.torch.load(content[_DIGEST_BYTES:])
        return None

    def write(self, tensors: dict[str, Tensor]) -> None:
        content = safetensors.torch.save({at: tensors[at].cpu().contiguous() for at in tensors})
        with suppress(OSError, InputError):
            write_whole(self._path, hashlib.sha256(content).digest() + content)
            files = sorted(self._path.parent.glob("*.kept"), key=lambda at: at.stat().st_mtime)
            for old in files[:-_MOST_FILES]:
                old.unlink()
