"""The Python that is frozen: .venv's own if its torch is of the right kind, else conda-forge's."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal

from dev_assistant import PACKAGE, cmake_arguments, pinned_version
from dev_console import Command, SetupError, output_of, run_aloud, say

Flavour = Literal["cpu", "cuda"]
ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
# PyPI's torch for Linux links to CUDA's libraries, and will not load without them.
CPU_TORCH = ("python=3.11", "pytorch=2.13.0=cpu_generic*", "torchvision=0.28.0=cpu*", "pip")
# Without this, llama.cpp would not even load on a PC that lacks NVIDIA's driver.
_CUDA_FLAGS = "-DGGML_CUDA=ON -DGGML_CUDA_NO_VMM=ON"
_KEPT_AS_CONDA_HAS_THEM = ("torch==", "torchvision==", "setuptools==")


@dataclass(frozen=True)
class Toolchain:
    python: Path
    llama: Path
    """Holds llama-cpp-python alone, and goes first on the path."""

    def run(self, *arguments: str | Path) -> bool:
        variables = os.environ | {"PYTHONPATH": str(self.llama), "PYTHONNOUSERSITE": "1"}
        return subprocess.call([self.python, *arguments], env=variables, stdout=sys.stderr) == 0


def prepare(flavour: Flavour, work: Path) -> Toolchain:
    work.mkdir(parents=True, exist_ok=True)
    ask = "import torch; print('cuda' if torch.version.cuda else 'cpu')"
    python = Path(sys.executable)
    if (output_of([python, "-c", ask]) or b"").decode().strip() != flavour:
        if flavour == "cuda":
            raise SetupError("The torch in .venv has no CUDA. Install PyTorch's CUDA build there.")
        python = _conda_python(work / "python")
    llama = work / f"{PACKAGE}-{pinned_version(CONSTRAINTS)}"
    if not (llama / "llama_cpp").is_dir():
        (_compile_for_cuda if flavour == "cuda" else _copy_from_venv)(llama)
    return Toolchain(python, llama)


def _conda_python(prefix: Path) -> Path:
    python = prefix / "python.exe" if sys.platform == "win32" else prefix / "bin" / "python"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], "diskcache", "pyinstaller"]
    pins = CONSTRAINTS.read_text(encoding="utf-8").splitlines()
    pins = [pin for pin in pins if not pin.startswith(_KEPT_AS_CONDA_HAS_THEM)]
    stamp, recipe = prefix / "overread-build.stamp", "\n".join([*CPU_TORCH, *wanted, *pins])
    if stamp.is_file() and stamp.read_text(encoding="utf-8") == recipe:
        return python
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        raise SetupError("The cpu flavour takes torch from conda-forge. Install micromamba.")
    say(f"Installing torch without CUDA, and Overread's other packages, in {prefix}")
    shutil.rmtree(prefix, ignore_errors=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    _must([conda, "create", "--yes", "--quiet", "--prefix", prefix, *channel, *CPU_TORCH])
    (prefix / "constraints.txt").write_text("\n".join(pins), encoding="utf-8")
    pip: list[str | Path] = [python, "-I", "-m", "pip", "install", "--quiet", "--no-compile"]
    pip += ["--constraint", prefix / "constraints.txt"]
    # With conda's numpy, PyInstaller takes every library of the environment, GPL ones too.
    _must([*pip, "--force-reinstall", "--no-deps", "numpy"])
    _must([*pip, *wanted])
    stamp.write_text(recipe, encoding="utf-8")
    return python


def _copy_from_venv(target: Path) -> None:
    """Set-up compiled it for any AVX2 processor, which the built program is asked to confirm."""
    try:
        installed = metadata.distribution(PACKAGE)
    except metadata.PackageNotFoundError:
        raise SetupError(f"{PACKAGE} is not in .venv. Run `dev.py setup`.") from None
    for file in installed.files or ():
        if file.parts[0].startswith("llama_cpp") and file.suffix != ".pyc":
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), target / file)


def _compile_for_cuda(target: Path) -> None:
    if not shutil.which("nvcc"):
        raise SetupError("The cuda flavour compiles llama.cpp with nvcc. Install the CUDA toolkit.")
    say(f"Compiling {PACKAGE} for CUDA. On a few cores this takes hours, once.")
    own = f"{_CUDA_FLAGS} {os.environ.get('CMAKE_ARGS', '')}"
    os.environ["CMAKE_ARGS"] = cmake_arguments(platform.machine(), own)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-cache-dir"]
    _must([*pip, "--target", target, f"{PACKAGE}=={pinned_version(CONSTRAINTS)}"])


def _must(command: Command) -> None:
    if not run_aloud(command):
        raise SetupError(f"{Path(command[0]).name} failed; its reason is above.")
