import errno
import hashlib
import struct
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import huggingface_hub
import pytest

from overread_models import downloads
from overread_models.downloads import check_gguf, fetch_language_model, language_models
from overread_models.errors import ModelError
from overread_models.hub import SourceFile

GGUF = struct.pack("<4sIQ", b"GGUF", 3, 1) + bytes(range(200))
REMEDY = "overread assistant install FILE.gguf"


class FakeHub:
    def __init__(self):
        self.body, self.status, self.breaks_at, self.honours_range = GGUF, 200, None, True
        self.requests = []

    @contextmanager
    def stream(self, method, url, headers, **options):
        self.requests.append((url, headers))
        start, status = 0, self.status
        if "Range" in headers and self.honours_range:
            start, status = int(headers["Range"][6:-1]), 206
        yield SimpleNamespace(
            status_code=status, is_success=status < 300, iter_bytes=lambda _: self._chunks(start)
        )

    def _chunks(self, start):
        for at in range(start, len(self.body), 30):
            if at == self.breaks_at:
                raise ConnectionError("no route")
            yield self.body[at : at + 30]


@pytest.fixture
def hub(monkeypatch):
    default = language_models()["default"]
    digest = hashlib.sha256(GGUF).hexdigest()
    source = SourceFile(name=default.file_name, size=len(GGUF), sha256=digest)
    tiny = default.model_copy(update={"sources": (source,)})
    monkeypatch.setattr(downloads, "language_models", lambda: {"default": tiny})
    fake = FakeHub()
    monkeypatch.setattr(huggingface_hub, "get_session", lambda: fake)
    return fake


def test_a_fetch_reports_progress_and_leaves_only_the_model(hub, tmp_path, capsys):
    *progress, path = fetch_language_model("default", tmp_path)
    fractions = [fraction for _, fraction in progress]
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert path.read_bytes() == GGUF
    assert list(tmp_path.iterdir()) == [path]
    assert capsys.readouterr().out == ""

    assert list(fetch_language_model("default", tmp_path)) == [path]
    ((url, headers),) = hub.requests
    assert language_models()["default"].revision in url
    assert headers.keys() == {"User-Agent", "Accept-Encoding"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 403}, "HTTP 403"),
        ({"breaks_at": 0}, "cannot be reached"),
        ({"body": GGUF[:-1] + b"!"}, "SHA-256"),
        ({"body": b"<html>Sign in</html>"}, "SHA-256"),
        ({"body": GGUF * 2}, "SHA-256"),
    ],
)
def test_a_failed_download_names_cause_and_remedy_and_leaves_nothing(hub, tmp_path, fault, cause):
    vars(hub).update(fault)
    with pytest.raises(ModelError, match=f"{cause}.*{REMEDY}"):
        list(fetch_language_model("default", tmp_path))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_broken_download_resumes(hub, tmp_path, honours_range):
    hub.breaks_at, hub.honours_range = 90, honours_range
    with pytest.raises(ModelError):
        list(fetch_language_model("default", tmp_path))
    assert not (tmp_path / language_models()["default"].file_name).exists()
    hub.breaks_at = None
    *_, path = fetch_language_model("default", tmp_path)
    assert hub.requests[-1][1]["Range"] == "bytes=90-"
    assert path.read_bytes() == GGUF


def test_too_little_room_is_found_before_downloading(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads.shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(ModelError, match=f"disk is full.*{REMEDY}"):
        list(fetch_language_model("default", tmp_path))
    assert hub.requests == []


def test_a_disk_that_fills_midway_is_given_its_room_back(hub, tmp_path, monkeypatch):
    def fill(repository, revision, source, target):
        target.write_bytes(GGUF[:50])
        yield 50
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(downloads.hub, "download", fill)
    with pytest.raises(ModelError, match="disk is full"):
        list(fetch_language_model("default", tmp_path))
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_name_lists_the_known_ones(tmp_path):
    with pytest.raises(ModelError, match="default or small"):
        list(fetch_language_model("large", tmp_path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no file"),
        (b"", "not a GGUF"),
        (b"PK" + bytes(40), "not a GGUF"),
        (struct.pack("<4sIQ", b"GGUF", 3, 0), "no weights"),
    ],
)
def test_what_is_not_a_gguf_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(ModelError, match=cause):
        check_gguf(tmp_path / "model.gguf")


def test_the_light_entry_points_import_nothing_heavy():
    program = (
        "import sys, overread_models.downloads, overread.audit.rule_planner\n"
        "from overread.language.runtime import missing_runtime\n"
        "missing_runtime()\n"
        "print(sorted({'torch', 'llama_cpp', 'huggingface_hub', 'gguf'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
