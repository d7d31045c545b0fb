"""The parts of the build that need no PyInstaller. check_archive.sh tries the whole."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it installs the Linux way")


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return importlib.import_module


@pytest.fixture
def stick(script, tmp_path):
    """An archive with a pretend program, unpacked beside a model pack."""
    built, pack = tmp_path / "overread-1", tmp_path / "stick" / "overread-models"
    for folder in (built, pack):
        folder.mkdir(parents=True)
        (folder / "data").write_text(folder.name)
    (built / "overread").write_text("#!/bin/sh\necho running")
    (built / "overread").chmod(0o700)
    (built / "overread.svg").touch()
    (built / "link").symlink_to("data")
    shutil.copy(PACKAGING / "linux" / "install.sh", built)
    archiving = script("build_archive")
    for folder in (built, pack):
        archiving.write_checksums(folder)
    archive = archiving.archive(built)
    subprocess.run(["sha256sum", "--check", f"{archive}.sha256"], cwd=tmp_path, check=True)
    subprocess.run(["tar", "-xf", archive], cwd=pack.parent, check=True)
    return pack.parent / built.name


def install(folder, home, *options):
    variables = {"HOME": str(home), "PATH": os.defpath}
    command = [folder / "install.sh", *options]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_it_installs_for_one_user_and_removal_keeps_their_work(stick, tmp_path):
    local = tmp_path / "a reader" / ".local"
    (work := local / "share" / "overread" / "workspace").mkdir(parents=True)
    assert install(stick, local.parent).returncode == 0
    assert subprocess.check_output(local / "bin" / "overread") == b"running\n"
    assert (local / "opt" / "overread-models" / "data").is_file()
    entry = (local / "share" / "applications" / "overread.desktop").read_text()
    assert f'Exec="{local}/opt/overread/overread"\n' in entry
    assert install(local / "opt" / "overread", local.parent, "--remove").returncode == 0
    assert not [at for at in local.rglob("*") if at.is_symlink() or at.is_file()]
    assert work.is_dir()


def test_a_damaged_copy_does_not_replace_a_good_one(stick, tmp_path):
    install(stick, tmp_path)
    (stick / "data").write_text("worn out")
    refused = install(stick, tmp_path)
    assert (refused.returncode, "is damaged" in refused.stderr) == (1, True)
    assert (tmp_path / ".local" / "opt" / "overread" / "data").read_text() == "overread-1"


@pytest.mark.parametrize(
    ("licence", "barred"),
    [
        ("GPL-3.0-only", True),
        ("GNU General Public License v3 (GPLv3)", True),
        ("CC-BY-NC-4.0", True),
        ("LGPL-3.0-only OR GPL-2.0-only OR GPL-3.0-only", False),
        ("GPL-3.0-only WITH GCC-exception-3.1", False),
        ("MIT", False),
    ],
)
def test_licences_that_may_not_be_bundled(licence, barred, script):
    assert script("build_notices").is_barred(licence) == barred


def test_a_file_is_traced_to_its_package_and_a_stray_one_is_reported(script, tmp_path):
    stray, own = tmp_path / "libstray.so", PACKAGING / "build.py"
    sources = [Path(numpy.__file__), stray, own]
    (found,), unknown = script("build_origins").components_of(sources, PACKAGING.parent)
    assert (found.purl, unknown) == (f"pkg:pypi/numpy@{numpy.__version__}", [stray])
    assert any("NumPy Developers" in text.read_text() for text in found.texts)


@pytest.mark.parametrize("features", [["AVX2", "AVX512"], ["SSE3"]])
def test_a_llama_for_only_some_processors_is_refused(features, script, monkeypatch):
    build = script("build")
    monkeypatch.setattr(build.platform, "machine", lambda: "x86_64")
    build.check_llama({"llama_cpp_features": ["AVX2", "FMA"]}, "cpu")
    with pytest.raises(build.SetupError, match="any AVX2 processor"):
        build.check_llama({"llama_cpp_features": features}, "cpu")
