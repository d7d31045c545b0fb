"""The Linux system libraries that Qt's wheels link to but do not carry."""

import ctypes
import os
import shlex
import shutil
import sys
from pathlib import Path

from dev_console import output_of, run_aloud, say

# From `readelf -d` on QtCore, QtGui and the xcb and offscreen plugins.
DEBIAN_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxcb.so.1": "libxcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}


def ensure_qt_libraries(state_folder: Path, retry: bool) -> None:
    missing = missing_libraries() if sys.platform == "linux" else []
    if not missing:
        return
    commands = install_commands(missing)
    failed_before = state_folder / "qt-libraries.failed"
    if commands and (retry or not failed_before.exists()) and (prefix := as_root()) is not None:
        say("Installing the system libraries that the window needs.")
        for command in commands:  # one dead repository fails the update, but not the install
            run_aloud([*prefix, *command])
        if not missing_libraries():
            failed_before.unlink(missing_ok=True)
            return
        failed_before.touch()
    say(f"The window cannot open without {', '.join(missing)}. The command line still works.")
    if commands:
        say("To install them: " + " && ".join(shlex.join(["sudo", *each]) for each in commands))
    else:
        say("Install them with this system's package manager.")


def missing_libraries() -> list[str]:
    missing = []
    for library in DEBIAN_PACKAGES:
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    return missing


def install_commands(libraries: list[str]) -> list[list[str]]:
    if shutil.which("apt-get"):
        packages = sorted({DEBIAN_PACKAGES[library] for library in libraries})
        install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
        return [["apt-get", "update"], install]
    if shutil.which("dnf"):  # which finds a package by the library that it provides
        return [["dnf", "install", "-y", *(f"{library}()(64bit)" for library in libraries)]]
    return []


def as_root() -> list[str] | None:
    """What to put before a command to run it as root, or None if that needs a password."""
    unattended = ["env", "DEBIAN_FRONTEND=noninteractive"]
    if sys.platform != "win32" and os.geteuid() == 0:
        return unattended
    return None if output_of(["sudo", "-n", "true"]) is None else ["sudo", "-n", *unattended]
