"""The language models that can be installed by name. Nothing else in Overread uses the network."""

import errno
import shutil
import struct
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from overread_models import hub
from overread_models.errors import ModelError
from overread_resources import read_toml

_REMEDY = "copy a GGUF file here from elsewhere and run `overread assistant install FILE.gguf`."
_GGUF_HEADER = struct.Struct("<4sIQ")
_DOWNLOAD_SHARE_BEFORE_CONVERSION = 0.8


class LanguageModelInfo(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    title: str
    licence: str
    repository: str
    revision: str
    sources: tuple[hub.SourceFile, ...]
    file_name: str
    """The finished GGUF."""
    memory_bytes: int
    tested: bool
    converted_bytes: int = 0
    """Room for the GGUF when the sources are safetensors; 0 when the source is the GGUF."""

    @property
    def download_bytes(self) -> int:
        return sum(source.size for source in self.sources)


@cache
def language_models() -> Mapping[str, LanguageModelInfo]:
    entries = read_toml("catalogue/language_models.toml")
    return {name: LanguageModelInfo(name=name, **entry) for name, entry in entries.items()}


def check_gguf(path: Path) -> None:
    """Refuse what is plainly not a GGUF model. Only loading it can prove that it is whole."""
    remedy = "Choose a language model's .gguf file, or run `overread assistant install`."
    if not path.is_file():
        raise ModelError(f"There is no file at {path}. {remedy}")
    try:
        with path.open("rb") as file:
            header = file.read(_GGUF_HEADER.size)
    except OSError as error:
        raise ModelError(f"{path} cannot be read ({error.strerror}). {remedy}") from error
    if len(header) < _GGUF_HEADER.size or not header.startswith(b"GGUF"):
        raise ModelError(f"{path} is not a GGUF file. {remedy}")
    _, version, tensors = _GGUF_HEADER.unpack(header)
    if version < 2 or tensors == 0:
        raise ModelError(f"{path} is an obsolete GGUF file or holds no weights. {remedy}")


def fetch_language_model(name: str, folder: Path) -> Iterator[tuple[str, float] | Path]:
    """Yield (message, fraction done), and last the finished GGUF in `folder`.

    An interrupted download stays in a hidden subfolder, from which the next call resumes.
    """
    if name not in language_models():
        names = " or ".join(language_models())
        raise ModelError(f"There is no language model named '{name}'. Choose {names}, or {_REMEDY}")
    info = language_models()[name]
    finished = folder / info.file_name
    staging = folder / f".{info.file_name}.partial"
    failure = f"{info.title} was not installed"
    try:
        if not _is_gguf(finished):
            staging.mkdir(parents=True, exist_ok=True)
            _check_room(info, staging)
            yield from _build(info, staging)
            (staging / info.file_name).replace(finished)
    except hub.DownloadFailed as error:
        if not any(file.stat().st_size for file in staging.iterdir()):
            shutil.rmtree(staging, ignore_errors=True)
        raise ModelError(f"{failure}: {error}. Try again, or {_REMEDY}") from error
    except OSError as error:
        shutil.rmtree(staging, ignore_errors=True)
        if error.errno == errno.ENOSPC:
            needed = (info.download_bytes + info.converted_bytes) / 1e9
            cause = f"the disk is full. Make room for {needed:.1f} GB in {folder}"
        else:
            cause = f"{folder} cannot be written to ({error.strerror or error}). Mend that"
        raise ModelError(f"{failure}: {cause} and try again, or {_REMEDY}") from error
    shutil.rmtree(staging, ignore_errors=True)
    yield finished


def _is_gguf(path: Path) -> bool:
    try:
        check_gguf(path)
    except ModelError:
        return False
    return True


def _check_room(info: LanguageModelInfo, staging: Path) -> None:
    held = sum(file.stat().st_size for file in staging.iterdir())
    if shutil.disk_usage(staging).free + held < info.download_bytes + info.converted_bytes:
        raise OSError(errno.ENOSPC, "No space left on device")


def _build(info: LanguageModelInfo, staging: Path) -> Iterator[tuple[str, float]]:
    share = _DOWNLOAD_SHARE_BEFORE_CONVERSION if info.converted_bytes else 1.0
    total, done = info.download_bytes, 0
    yield f"Downloading {info.title}", 0.0
    for source in info.sources:
        for held in hub.download(info.repository, info.revision, source, staging / source.name):
            megabytes = f"{(done + held) / 1e6:.0f} of {total / 1e6:.0f} MB"
            yield f"Downloading {info.title}: {megabytes}", share * (done + held) / total
        done += source.size
    if info.converted_bytes:
        from overread_models.gguf_convert import convert_to_gguf

        for fraction in convert_to_gguf(staging, staging / info.file_name, info.title):
            yield f"Converting {info.title}", share + (1 - share) * fraction
