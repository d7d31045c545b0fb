import hashlib
import json
import shutil
import sys
from types import SimpleNamespace

import pytest

from overread import InputError, Job
from overread.domain.self_test import Gpus
from overread.jobs.installation import worker_command
from overread.jobs.self_test_orders import TryPart
from overread.operations import self_test
from overread.operations.assistant import assistant_status
from overread.tasks import self_test as parts
from overread_resources import resource_path


def test_every_part_passes_and_is_filed(session, tmp_path):
    found = session.run("doctor", out=tmp_path / "self-test.json")
    outcomes = {at["name"]: at["outcome"] for at in found["self_test"]}
    assert outcomes == {"Program files": "skipped", "Language model": "skipped"} | dict.fromkeys(
        ("Image decoders", "Networks", "Statistics", "Reports", "Window"), "passed"
    )
    assert json.loads((tmp_path / "self-test.json").read_text()) == found


def test_a_decoder_that_gives_wrong_pixels_fails(tmp_path, monkeypatch):
    folder = shutil.copytree(resource_path("self_test"), tmp_path / "samples")
    sample = folder / "uncompressed.dcm"
    sample.write_bytes(sample.read_bytes()[:-2] + b"\0\0")
    monkeypatch.setattr(parts, "resource_path", lambda _: folder)
    with pytest.raises(InputError, match="uncompressed gave wrong pixels"):
        list(parts.try_part(TryPart("Image decoders")))


def test_each_library_answers_for_its_own_gpu():
    seen = Gpus(torch=("cuda (T4)",), torch_built_for="CUDA 13.0", llama_cpp=False)
    assert str(seen) == (
        "torch sees cuda (T4) (built for CUDA 13.0); llama.cpp sees no GPU (built without CUDA)"
    )


@pytest.fixture
def packaged(tmp_path, monkeypatch):
    (folder := tmp_path / "overread").mkdir()
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(folder / "overread-window.exe"))
    monkeypatch.setenv("OVERREAD_HOME", str(tmp_path / "home"))
    return folder


def test_a_changed_program_file_is_named(packaged):
    (packaged / "a b.so").write_bytes(b"code")
    (packaged / "SHA256SUMS").write_text(f"{hashlib.sha256(b'code').hexdigest()}  a b.so\n")

    def first_trial():
        return next(self_test.self_test(SimpleNamespace(job=Job()), assistant_status("none")))

    assert first_trial().outcome == "passed"
    (packaged / "a b.so").write_bytes(b"c0de")
    assert (first_trial().outcome, "a b.so" in first_trial().detail) == ("failed", True)


def test_the_packaged_program_finds_its_worker_and_the_pack_beside_it(packaged):
    assert worker_command() == [str(packaged / "overread.exe"), "--as-worker"]
    assert assistant_status(None).path is None
    pack = packaged.with_name("overread-models")
    (pack / "embedder").mkdir(parents=True)
    for name in ("small.gguf", "embedder/model.onnx", "embedder/tokenizer.json"):
        (pack / name).touch()
    found = assistant_status(None)
    assert (found.path, found.embedder) == (pack / "small.gguf", pack / "embedder")
    assert assistant_status("none").path is None
