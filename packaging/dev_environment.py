"""The checkout's .venv: made, repaired, and filled with the pinned packages."""

import hashlib
import json
import os
import shutil
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from typing import Any

from dev_console import Command, SetupError, output_of, run_aloud, say

WINDOWS = sys.platform == "win32"


class Environment:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.constraints = root / "packaging" / "constraints.txt"
        self._stamp = self.folder / "overread-setup.stamp"

    def program(self, name: str) -> Path:
        return self.folder / "Scripts" / f"{name}.exe" if WINDOWS else self.folder / "bin" / name

    def pip_install(self, *arguments: str) -> Command:
        pip: Command = [self.program("python"), "-m", "pip", "--disable-pip-version-check"]
        return [*pip, "install", "--constraint", self.constraints, *arguments]

    def installed(self, name: str) -> metadata.Distribution | None:
        pattern = "Lib/site-packages" if WINDOWS else "lib/python*/site-packages"
        folders = [str(folder) for folder in self.folder.glob(pattern)]
        return next(iter(metadata.distributions(name=name, path=folders)), None)

    def ensure(self, recheck: bool) -> None:
        """Bring .venv up to date. Unless asked to recheck, trust the stamp, which is quick."""
        wanted = self._fingerprint()
        stamped = self._stamp.read_text() if self._stamp.is_file() else None
        runnable = self.program("python").exists() and self.program("overread").exists()
        if stamped == wanted and runnable and not recheck:
            return
        self._make_usable()
        # An outdated stamp may mean new entry points, which pip's check would not notice.
        if stamped in (None, wanted) and self._already_satisfied():
            say("The packages in .venv match the pinned versions.")
        else:
            self._install()
        self._stamp.write_text(wanted)

    def _pyproject(self) -> dict[str, Any]:
        return tomllib.loads((self.root / "pyproject.toml").read_text(encoding="utf-8"))

    def _fingerprint(self) -> str:
        pyproject = self._pyproject()
        inputs = [
            str(self.root),
            pyproject["project"],
            pyproject.get("tool", {}).get("hatch"),
            self.constraints.read_text(encoding="utf-8"),
        ]
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()

    def _make_usable(self) -> None:
        if os.path.lexists(self.folder) and (fault := self._fault()):
            if self.folder.is_symlink() or not self.folder.is_dir():
                raise SetupError(f"{self.folder} {fault}, and is no plain folder. Move it away.")
            say(f".venv {fault}, so it is being made again.")
            shutil.rmtree(self.folder)
        if self.program("pip").exists():
            return
        if output_of([sys.executable, "-c", "import ensurepip, venv"]) is None:
            raise SetupError(
                "This Python lacks its venv or ensurepip module. On Debian or Ubuntu, run: "
                f"sudo apt-get install python3.{sys.version_info.minor}-venv"
            )
        say(f"Making {self.folder}")
        if not run_aloud([sys.executable, "-m", "venv", self.folder]):
            raise SetupError(f"{self.folder} could not be made. Check that it may be written.")

    def _fault(self) -> str | None:
        check = "import sys; sys.exit(sys.version_info < (3, 11) or sys.prefix == sys.base_prefix)"
        if output_of([self.program("python"), "-c", check]) is None:
            return "has no working Python 3.11 or newer"
        # Every launcher holds the absolute path of the Python that it was installed with.
        pip = self.program("pip")
        homes = (pip.parent, pip.parent.resolve())
        if pip.exists() and not any(os.fsencode(home) in pip.read_bytes() for home in homes):
            return "was moved or copied from another place"
        return None

    def _already_satisfied(self) -> bool:
        project = self._pyproject()["project"]
        installed = self.installed(project["name"])
        origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
        is_editable = origin.get("dir_info", {}).get("editable")
        if not is_editable or origin["url"] != self.root.as_uri():
            return False
        needed = [*project["dependencies"], *project["optional-dependencies"]["dev"]]
        report = output_of(
            self.pip_install("--dry-run", "--no-index", "--quiet", "--report", "-", *needed)
        )
        nothing_to_do = report is not None and not json.loads(report)["install"]
        return nothing_to_do and self.program("overread").exists()

    def _install(self) -> None:
        say("Installing Overread's packages. The first time, this takes minutes and up to 7 GB.")
        self._stamp.write_text("unfinished")
        if not run_aloud(self.pip_install("--editable", f"{self.root}[dev]")):
            raise SetupError(
                "pip could not install the packages; its reason is above. Check the network "
                "and the free disk space, then run the same command again."
            )
