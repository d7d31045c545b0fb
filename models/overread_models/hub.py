"""One file from huggingface.co, resumed if it was interrupted and checked against its digest."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict

_CHUNK_BYTES = 1 << 22
_TIMEOUT_SECONDS = 120
_PARTIAL_CONTENT = 206


class DownloadFailed(Exception):
    """The message is the cause alone; the caller knows the remedy."""


class SourceFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    size: int
    sha256: str


def look_up(repository: str, name: str) -> tuple[str, SourceFile]:
    """The newest revision of a large file, with the size and digest that the hub states."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        url, headers = hf_hub_url(repository, name), {"user-agent": "overread"}
        found = get_hf_file_metadata(url, token=False, timeout=_TIMEOUT_SECONDS, headers=headers)
    except Exception as error:  # As in _stream
        status = getattr(getattr(error, "response", None), "status_code", None)
        refused = f"the server refused {name} (HTTP {status})"
        raise DownloadFailed(refused if status else "huggingface.co cannot be reached") from error
    if not (found.size and found.etag):
        raise DownloadFailed(f"the server states no size and digest for {name}")
    return found.commit_hash or "main", SourceFile(name=name, size=found.size, sha256=found.etag)


def download(repository: str, revision: str, source: SourceFile, target: Path) -> Iterator[int]:
    """Complete `target`, yielding how many bytes it holds."""
    digest = hashlib.sha256()
    target.touch()
    with target.open("r+b") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
            yield min(file.tell(), source.size)
        if file.tell() < source.size:
            for chunk in _stream(repository, revision, source.name, start=file.tell()):
                file.write(chunk)
                digest.update(chunk)
                if file.tell() > source.size:
                    break
                yield file.tell()
        held = file.tell()
    if held < source.size or digest.hexdigest() != source.sha256:
        # Typically a proxy's sign-in page, which must not become the start of the next attempt.
        target.unlink()
        raise DownloadFailed(f"what arrived as {source.name} does not have the expected SHA-256")


def _stream(repository: str, revision: str, name: str, start: int) -> Iterator[bytes]:
    from huggingface_hub import get_session, hf_hub_url

    # The hub's own headers are left out: they carry telemetry and any stored token.
    headers = {"User-Agent": "overread", "Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    url = hf_hub_url(repository, name, revision=revision)
    try:
        with get_session().stream(
            "GET", url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True
        ) as response:
            if not response.is_success:
                raise DownloadFailed(f"the server refused {name} (HTTP {response.status_code})")
            # A server that ignores the range sends the whole file again.
            already_held = 0 if response.status_code == _PARTIAL_CONTENT else start
            for chunk in response.iter_bytes(_CHUNK_BYTES):
                yield chunk[already_held:]
                already_held = max(0, already_held - len(chunk))
    except DownloadFailed:
        raise
    except Exception as error:  # The HTTP library, and so its errors, varies with the hub's version
        raise DownloadFailed(
            f"huggingface.co cannot be reached, or the connection broke ({error})"
        ) from error
