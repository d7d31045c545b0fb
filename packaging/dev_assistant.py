"""Compiles llama-cpp-python, which runs the language model. Overread also works without it."""

import os
import platform
import re
import subprocess
import time
from pathlib import Path

from dev_console import Command, SetupError, say
from dev_environment import Environment

PACKAGE = "llama-cpp-python"
SECONDS_BETWEEN_SIGNS_OF_LIFE = 20.0


def ensure_assistant(environment: Environment, retry: bool) -> None:
    version = pinned_version(environment.constraints)
    installed = environment.installed(PACKAGE)
    if installed and installed.version == version:
        return
    log = environment.folder / f"{PACKAGE}-build.log"
    failed_before = environment.folder / f"{PACKAGE}-{version}.failed"
    if retry or not failed_before.exists():
        say(f"Compiling {PACKAGE} {version}: about 10 minutes on two cores, once. Log: {log}")
        # pip's cache may hold a wheel that was compiled with other flags.
        command = environment.pip_install("--verbose", "--no-cache-dir", f"{PACKAGE}=={version}")
        if build(command, log):
            failed_before.unlink(missing_ok=True)
            say(f"{PACKAGE} is installed.")
            return
        failed_before.touch()
    say(
        f"{PACKAGE} {version} could not be built (see {log}). Without it Overread plans by "
        "rules, with no language model; all else works. The build needs a C++ compiler and the "
        "network. To try again: python3 packaging/dev.py setup"
    )


def pinned_version(constraints: Path) -> str:
    pin = re.search(rf"^{PACKAGE}==(\S+)$", constraints.read_text(encoding="utf-8"), re.MULTILINE)
    if pin is None:
        raise SetupError(f"{constraints} does not pin {PACKAGE}. Restore that file.")
    return pin[1]


def cmake_arguments(machine: str, users_own: str) -> str:
    """Flags for a library that also runs on other PCs. The user's come last, so they win."""
    flags = ["-DGGML_NATIVE=OFF", "-DLLAMA_OPENSSL=OFF"]
    if machine.lower() in ("x86_64", "amd64"):
        flags += [f"-DGGML_{feature}=ON" for feature in ("AVX", "AVX2", "FMA", "F16C")]
    return " ".join([*flags, users_own]).strip()


def build(command: Command, log: Path) -> bool:
    variables = {
        "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1),
        **os.environ,
        "CMAKE_ARGS": cmake_arguments(platform.machine(), os.environ.get("CMAKE_ARGS", "")),
    }
    started = time.monotonic()
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as process,
    ):
        while True:
            try:
                return process.wait(SECONDS_BETWEEN_SIGNS_OF_LIFE) == 0
            except subprocess.TimeoutExpired:
                minutes, seconds = divmod(int(time.monotonic() - started), 60)
                say(f"  still compiling, {minutes} min {seconds:02} s{last_step(log)}")


def last_step(log: Path) -> str:
    steps = re.findall(rb"^\s*\[(\d+/\d+|\s*\d+%)\]", log.read_bytes(), re.MULTILINE)
    return f" ({steps[-1].decode().strip()})" if steps else ""
