"""Builds Overread for a PC without Python or a network. Run it as `packaging/dev.py build`."""

import argparse
import json
import os
import platform
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

from build_archive import archive, link_duplicates, write_checksums
from build_environment import ROOT, Flavour, Toolchain, prepare
from build_models import build_pack
from dev_console import SetupError, output_of, run_aloud, say

from overread import __version__
from overread.jobs.installation import BUILD_RECORD, MODEL_PACK
from overread_resources import resource_path

PACKAGING = ROOT / "packaging"


def main() -> int:
    parser = argparse.ArgumentParser(prog="dev.py build", description=__doc__)
    parser.add_argument("--flavour", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument(
        "--models", metavar="NAME|FILE.gguf", help="also make a model pack, as `default` or `small`"
    )
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="kept, to build faster")
    options = parser.parse_args()
    out, work = options.out.absolute(), options.work.absolute()
    try:
        made = build(options.flavour, out, work / options.flavour)
        if options.models:
            build_pack(options.models, out / MODEL_PACK, work / "models")
    except (SetupError, OSError) as error:
        say(f"The build failed. {error}")
        return 1
    say(f"{made}: {made.stat().st_size / 1e6:.0f} MB")
    return 0


def build(flavour: Flavour, out: Path, work: Path) -> Path:
    tools = prepare(flavour, work)
    system = "windows" if sys.platform == "win32" else sys.platform
    name = f"overread-{__version__}-{system}-{platform.machine().lower()}-{flavour}"
    folder = out / name
    _freeze(tools, folder, work)
    notices = [PACKAGING / "build_notices.py", work / "overread" / "sources.json", folder]
    if not tools.run(*notices, __version__):
        raise SetupError("The licences could not be gathered; the reason is above.")
    if sys.platform != "win32":
        link_duplicates(folder)
    _add_own_files(folder, flavour)
    write_checksums(folder)
    _try_out(folder, flavour, work)
    return archive(folder)


def _freeze(tools: Toolchain, folder: Path, work: Path) -> None:
    if sys.platform == "win32":
        os.environ["OVERREAD_BUILD_ICON"] = str(_windows_icon(work))
    places = ["--workpath", str(work), "--distpath", str(work / "frozen")]
    spec = PACKAGING / "frozen" / "overread.spec"
    if not tools.run("-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places, spec):
        raise SetupError("PyInstaller failed; its reason is above.")
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(work / "frozen" / "overread", folder)


def _windows_icon(work: Path) -> Path:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(resource_path("icons/overread.svg")))
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(str(work / "overread.ico")):
        raise SetupError("Qt could not draw the icon.")
    return work / "overread.ico"


def _add_own_files(folder: Path, flavour: Flavour) -> None:
    for name in ("LICENSE", "README.md"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    if sys.platform == "linux":
        shutil.copy(PACKAGING / "linux" / "install.sh", folder)
        shutil.copy(resource_path("icons/overread.svg"), folder)
    commit = output_of(["git", "-C", ROOT, "describe", "--always", "--dirty", "--abbrev=12"])
    record = {
        "version": __version__,
        "flavour": flavour,
        "commit": commit and commit.decode().strip(),
        "built_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "built_on": platform.platform(),
    }
    (folder / BUILD_RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")


def _try_out(folder: Path, flavour: Flavour, work: Path) -> None:
    """No archive is made of a program that fails its own self-test."""
    say("Running the built program's self-test.")
    report, workspace = work / "self-test.json", work / "workspace"
    shutil.rmtree(workspace, ignore_errors=True)
    doctor = ["doctor", "--assistant", "none", "--workspace", str(workspace), "--out", str(report)]
    if not run_aloud([folder / "overread", *doctor]):
        raise SetupError(f"The program in {folder} does not run.")
    found = json.loads(report.read_text(encoding="utf-8"))
    if not found["passed"]:
        raise SetupError(f"The program in {folder} fails its self-test; see above.")
    check_llama(found["gpu"], flavour)


def check_llama(found: dict[str, list[str]], flavour: Flavour) -> None:
    features = set(found["llama_cpp_features"])
    beyond = sorted(name for name in features if name.startswith(("AVX512", "AMX", "AVX_VNNI")))
    if platform.machine().lower() in ("x86_64", "amd64") and (beyond or "AVX2" not in features):
        raise SetupError(
            f"llama.cpp was compiled for {', '.join(beyond) or 'no AVX2'}, and not for any AVX2 "
            "processor. Unset CMAKE_ARGS, uninstall llama-cpp-python from .venv, and build again."
        )
    if flavour == "cpu" and "CUDA" in features:
        raise SetupError("The llama.cpp in .venv uses CUDA, so it cannot go into the cpu flavour.")


if __name__ == "__main__":
    sys.exit(main())
