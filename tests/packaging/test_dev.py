"""dev.py on a pretend checkout, with fake programs. Nothing is downloaded."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fakes are POSIX scripts")

PYPROJECT = """
[project]
name = "overread"
dependencies = ["numpy"]
optional-dependencies = {dev = ["pytest"]}
"""

# Stands in for .venv's Python running pip. FAIL names the step that goes wrong.
FAKE_PYTHON = """
import json, os, pathlib, sys
venv = pathlib.Path(__file__).parents[1]
if sys.argv[1] == "-c":
    sys.exit()
step = "check" if "--dry-run" in sys.argv else "project" if "--editable" in sys.argv else "llama"
with open(venv / "steps", "a") as steps:
    print(step, file=steps)
if step == "check":
    print(json.dumps({"install": ["numpy"] if os.environ["FAIL"] == step else []}))
    sys.exit()
print("pip chatter", os.environ.get("CMAKE_ARGS"))
if os.environ["FAIL"] == step:
    sys.exit(1)
assert sys.argv[sys.argv.index("--constraint") + 1].endswith("constraints.txt")
name = "overread" if step == "project" else "llama_cpp_python"
info = venv / f"lib/python3/site-packages/{name}-1.0.dist-info"
info.mkdir(parents=True, exist_ok=True)
(info / "METADATA").write_text(f"Name: {name}\\nVersion: 1.0\\n")
origin = {"url": venv.parent.as_uri(), "dir_info": {"editable": True}}
(info / "direct_url.json").write_text(json.dumps(origin))
"""

FAKE_PROGRAM = """
import json, os, sys
print(json.dumps([os.path.basename(sys.argv[0]), sys.argv[1:], os.getcwd()]))
sys.exit(7)
"""


def write_program(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".source").write_text(source)
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{path}.source" "$@"\n')
    path.chmod(0o755)


class Checkout:
    def __init__(self, root):
        self.root = root
        self.venv = root / ".venv"
        shutil.copytree(ROOT / "packaging", root / "packaging")
        (root / "pyproject.toml").write_text(PYPROJECT)
        (root / "packaging/constraints.txt").write_text("llama-cpp-python==1.0\n")
        write_program(self.venv / "bin/python", FAKE_PYTHON)
        for name in ("pip", "overread", "pytest"):
            write_program(self.venv / "bin" / name, FAKE_PROGRAM)

    def run(self, *arguments, fail=""):
        """Run dev.py from outside the checkout, and note which steps pip took."""
        (self.venv / "steps").write_text("")
        done = subprocess.run(
            [sys.executable, self.root / "packaging/dev.py", *arguments],
            cwd=self.root.parent,
            env={**os.environ, "FAIL": fail, "PATH": str(self.root)},  # no package manager
            capture_output=True,
            text=True,
        )
        self.steps = (self.venv / "steps").read_text().split()
        return done


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "a checkout")


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module


@pytest.mark.parametrize("arguments", [[], ["demo"], ["verify", "a b.pdf", "--json"]])
def test_overread_gets_arguments_folder_output_and_status(checkout, arguments):
    done = checkout.run(*arguments)
    assert json.loads(done.stdout) == ["overread.source", arguments, str(checkout.root.parent)]
    assert done.returncode == 7
    assert "pip chatter" in done.stderr
    assert checkout.steps == ["project", "llama"]


def test_test_runs_pytest_in_the_checkout(checkout):
    done = checkout.run("test", "-k", "x")
    assert json.loads(done.stdout) == ["pytest.source", ["-k", "x"], str(checkout.root)]


def test_pip_runs_again_only_when_its_inputs_change(checkout):
    done = checkout.run("setup")
    assert (done.returncode, done.stdout) == (0, "")
    (checkout.root / "pyproject.toml").write_text(PYPROJECT + "[tool.ruff]\n")
    checkout.run()
    assert checkout.steps == []
    (checkout.root / "pyproject.toml").write_text(PYPROJECT.replace("numpy", "scipy"))
    checkout.run()
    assert checkout.steps == ["project"]
    (checkout.root / "packaging/constraints.txt").write_text("llama-cpp-python==2.0\n")
    checkout.run()
    assert checkout.steps == ["project", "llama"]


@pytest.mark.parametrize(("fail", "steps"), [("", ["check"]), ("check", ["check", "project"])])
def test_an_environment_made_by_hand_is_adopted_if_it_fits(checkout, fail, steps):
    checkout.run()
    (checkout.venv / "overread-setup.stamp").unlink()
    checkout.run(fail=fail)
    assert checkout.steps == steps


def test_a_failed_install_stops_and_is_tried_again(checkout):
    done = checkout.run("demo", fail="project")
    assert (done.returncode, done.stdout) == (1, "")
    assert "pip could not install" in done.stderr
    assert "Traceback" not in done.stderr
    assert checkout.run("demo").returncode == 7
    assert checkout.steps == ["project", "llama"]


def test_a_failed_compile_is_reported_and_only_setup_retries_it(checkout):
    for steps in (["project", "llama"], []):
        done = checkout.run("demo", fail="llama")
        assert (done.returncode, checkout.steps) == (7, steps)
        assert "no language model" in done.stderr
    assert "-DGGML_NATIVE=OFF" in (checkout.venv / "llama-cpp-python-build.log").read_text()
    checkout.run("setup")
    assert checkout.steps == ["check", "llama"]
    assert "no language model" not in checkout.run("demo").stderr


def test_an_old_python_is_refused():
    script = "import runpy, sys; sys.version_info = (3, 10); runpy.run_path(sys.argv[1])"
    command = [sys.executable, "-c", script, ROOT / "packaging/dev.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Python 3.11 or newer" in done.stderr


@pytest.mark.parametrize("damage", ["moved", "half-made"])
def test_a_broken_environment_is_made_again(damage, checkout, module, monkeypatch):
    checkout.run()
    root = checkout.root
    if damage == "moved":
        root = shutil.copytree(root, root.with_name("elsewhere"))
    else:
        (root / ".venv/bin/python").unlink()
    commands = []

    def pretend(command):
        commands.append(command[2])
        (root / ".venv").mkdir(exist_ok=True)
        return True

    monkeypatch.setattr(module("dev_environment"), "run_aloud", pretend)
    module("dev_environment").Environment(root).ensure(recheck=False)
    assert commands == ["venv", "pip"]
    assert not (root / ".venv/lib").exists()


def test_a_linked_environment_is_never_deleted(checkout, module, tmp_path):
    checkout.venv.rename(tmp_path / "shared")
    checkout.venv.symlink_to(tmp_path / "shared")
    (checkout.venv / "bin/python").unlink()
    with pytest.raises(module("dev_console").SetupError, match="Move it away"):
        module("dev_environment").Environment(checkout.root).ensure(recheck=False)
    assert (checkout.venv / "bin/pip").exists()


def test_a_python_without_ensurepip_gets_the_remedy(checkout, module, monkeypatch, tmp_path):
    shutil.rmtree(checkout.venv)
    write_program(tmp_path / "bare-python", "raise SystemExit(1)")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "bare-python"))
    with pytest.raises(module("dev_console").SetupError, match=r"install python3\.\d+-venv"):
        module("dev_environment").Environment(checkout.root).ensure(recheck=False)


def test_compiler_flags_suit_the_processor_and_yield_to_the_user(module):
    flags = module("dev_assistant").cmake_arguments
    assert "-DGGML_AVX2=ON" in flags("AMD64", "")
    assert "AVX" not in flags("arm64", "")
    assert re.findall(r"AVX2=(\w+)", flags("x86_64", "-DGGML_AVX2=OFF"))[-1] == "OFF"


def test_a_long_compile_shows_signs_of_life(module, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(module("dev_assistant"), "SECONDS_BETWEEN_SIGNS_OF_LIFE", 0.05)
    script = "import time; print('  [3/9] Building', flush=True); time.sleep(0.5)"
    assert module("dev_assistant").build([sys.executable, "-c", script], tmp_path / "log")
    assert re.search(r"still compiling.*\(3/9\)", capsys.readouterr().err)


@pytest.fixture
def qt(module, monkeypatch):
    """A Linux PC that lacks one library, and on which installing it has no effect."""
    qt = module("dev_qt")
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(qt, "DEBIAN_PACKAGES", {"libabsent.so.0": "libabsent0"})
    monkeypatch.setattr(qt, "run_aloud", lambda command: print(*command))
    monkeypatch.setattr(shutil, "which", lambda name: name == "apt-get")
    return qt


@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends libabsent0"),
        ("dnf", "sudo dnf install -y 'libabsent.so.0()(64bit)'"),
        ("other", "this system's package manager"),
    ],
)
def test_without_root_the_command_is_printed(manager, advice, qt, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(shutil, "which", lambda name: name == manager)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("PATH", str(tmp_path))  # no sudo
    qt.ensure_qt_libraries(tmp_path, retry=True)
    ran, said = capsys.readouterr()
    assert ran == ""
    assert advice in said


def test_root_installs_the_libraries_but_not_at_every_start(qt, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    for retry, installs in [(False, True), (False, False), (True, True)]:
        qt.ensure_qt_libraries(tmp_path, retry)
        assert ("libabsent0" in capsys.readouterr().out) == installs


def test_every_dependency_is_pinned_within_its_range():
    lines = (ROOT / "packaging/constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert [pin for pin in pins if not str(pin.specifier).startswith("==")] == []
    versions = {canonicalize_name(pin.name): str(pin.specifier)[2:] for pin in pins}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            assert versions[canonicalize_name(needed.name)] in needed.specifier
