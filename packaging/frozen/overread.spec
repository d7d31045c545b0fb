# PyInstaller's recipe. `python3 packaging/dev.py build` prepares its environment and runs it.
import json
import os
import re
import sys
from pathlib import Path

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
PACKAGES = {
    "core": "overread",
    "desktop": "overread_desktop",
    "models": "overread_models",
    "resources": "overread_resources",
}
# Optional imports of our dependencies that Overread never reaches. readline is GPL.
UNUSED_MODULES = """
    IPython _pytest _tkinter diffusers gmpy2 highdicom hypothesis mypy openpyxl pip pybind11 pytest
    readline sklearn statsmodels tensorboard tkinter transformers triton wheel
    PySide6.QtNetwork PySide6.QtOpenGL PySide6.QtQml PySide6.QtQuick
""".split()
UNUSED_FILES = re.compile(
    r"(^|/)(torch/(include|share|test)|onnx/backend/test|matplotlib/mpl-data/sample_data"
    r"|PySide6/(Qt/)?translations)/|(^|/)(direct_url\.json|RECORD)$|\.pyi$"
    r"|^torch/bin/(?!torch_shm_manager)"
)

modules, data = [], []
for top, package in PACKAGES.items():
    for file in sorted((ROOT / top / package).rglob("*")):
        inside = file.relative_to(ROOT / top)
        if file.suffix == ".py":
            # Workers import their tasks by name.
            modules.append(".".join(inside.with_suffix("").parts).removesuffix(".__init__"))
        elif file.is_file() and file.suffix != ".pyc":
            data.append((str(file), str(inside.parent)))


def newest(name, source):
    """Qt may have found the system's copy of a library of which conda's Python needs its own."""
    own = Path(sys.prefix, "lib", name)
    is_of_the_desktop = name.startswith(("libxcb", "libX", "libfreetype"))
    is_systems = source.startswith(("/usr/lib", "/lib"))
    return str(own) if is_systems and own.is_file() and not is_of_the_desktop else source


# conda gives one library several names, of which PyInstaller would keep only one.
ALIASES = ("libblas.so.3", "libcblas.so.3", "liblapack.so.3")
aliases = [(str(at), ".") for name in ALIASES if (at := Path(sys.prefix, "lib", name)).is_symlink()]

analysis = Analysis(
    [str(HERE / "main.py")],
    pathex=[str(ROOT / top) for top in PACKAGES],
    hiddenimports=modules,
    binaries=aliases,
    datas=data,
    hookspath=[str(HERE / "hooks")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "svg", "pdf"]}},
    excludes=UNUSED_MODULES,
    # An exported policy is made of the shifts' source. MONAI imports its modules in the order
    # of its folders, and in no other order do they load.
    module_collection_mode={"overread.shifts": "pyz+py", "monai": "py"},
)
binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]
    for entries in (analysis.binaries, analysis.datas)
)
binaries = [(name, newest(name, source), kind) for name, source, kind in binaries]

archive = PYZ(analysis.pure)
options = {"exclude_binaries": True, "upx": False}
if sys.platform == "win32":
    options["icon"] = os.environ["OVERREAD_BUILD_ICON"]
programs = [EXE(archive, analysis.scripts, name="overread", console=True, **options)]
if sys.platform == "win32":
    programs.append(EXE(archive, analysis.scripts, name="overread-window", console=False, **options))
COLLECT(*programs, binaries, datas, name="overread", upx=False)

taken = [
    source
    for name, source, kind in (*analysis.pure, *binaries, *datas)
    if kind != "SYMLINK" and name != "base_library.zip"  # which is made of Python's own modules
]
Path(workpath, "sources.json").write_text(json.dumps(sorted(set(taken) - {None, "-"})))
