"""Writes the third-party licences and the bill of materials (CycloneDX) of a frozen program."""

import json
import re
import shutil
import sys
import uuid
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from build_origins import Component, components_of, python_package
from dev_console import SetupError, say

_ROOT = Path(__file__).resolve().parent.parent
_TEXTS = Path(__file__).with_name("licences")
_RESOURCES = _ROOT / "resources" / "overread_resources"
# For the packages whose wheels name a licence and carry no copy of it.
_STANDARD_TEXTS = {"LGPL-3": ("LGPL-3.0.txt", "GPL-3.0.txt"), "Apache": ("Apache-2.0.txt",)}
_PREFACE = """Overread contains the work below. Each one's terms are in the folder `licences`.

Qt, PySide6 and some system libraries are used under the GNU Lesser General Public License. They
are unchanged, and are separate files in `_internal` that you may replace. Their source is that of
the release named here, and is published by its makers.

"""


def write_notices(sources: Iterable[Path], folder: Path, version: str) -> None:
    found, unknown = components_of(sources, _ROOT)
    # Windows has no package manager to ask about its runtime libraries.
    if unknown and sys.platform == "linux":
        raise SetupError(f"No package is known to own {', '.join(map(str, unknown[:8]))}.")
    found |= {Component(at.name, "", f"pkg:generic/{at.name}", "Not identified") for at in unknown}
    found |= _carried_within()
    components = sorted(map(_with_texts, found), key=lambda each: each.purl.split("/")[-1])
    if barred := [each.name for each in components if is_barred(each.licence)]:
        raise SetupError(f"The licence of {', '.join(barred)} does not allow it to be bundled.")
    for component in components:
        _copy_texts(component, folder / "licences" / f"{component.name}-{component.version}")
    lines = (f"{at.name} {at.version}: {at.licence or 'see its text'}\n" for at in components)
    (folder / "THIRD-PARTY.txt").write_text(_PREFACE + "".join(lines), encoding="utf-8")
    bill = json.dumps(bill_of_materials(components, version), indent=1)
    (folder / "sbom.cdx.json").write_text(bill, encoding="utf-8")


def is_barred(licence: str) -> bool:
    """GPL with neither an exception nor another choice, or a bar on commercial use."""
    choices = re.split(r"\s+OR\s+", licence, flags=re.I)
    strict = re.compile(r"\bA?GPL|GNU (Affero )?General|-NC\b")
    return all(strict.search(each) and "exception" not in each.lower() for each in choices)


def bill_of_materials(components: Iterable[Component], version: str) -> dict[str, Any]:
    return {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "serialNumber": uuid.uuid4().urn,
        "version": 1,
        "metadata": {
            "timestamp": datetime.now(UTC).isoformat(timespec="seconds"),
            "component": {"type": "application", "name": "overread", "version": version},
        },
        "components": [
            {"type": "library", "bom-ref": at.purl, "name": at.name, "version": at.version}
            | {"purl": at.purl}
            | ({"licenses": [{"license": {"name": at.licence}}]} if at.licence else {})
            for at in components
        ],
    }


def _carried_within() -> set[Component]:
    """What no file's origin shows."""
    binding = metadata.version("llama-cpp-python")
    llama, fonts = (_TEXTS / "llama.cpp.txt",), (_RESOURCES / "fonts" / "LICENSES.txt",)
    lungs = (_RESOURCES / "segmenters" / "lungs.toml",)
    charls = (_TEXTS / "CharLS.txt",)
    return {
        python_package(metadata.distribution("pyinstaller")),
        Component("charls", "2", "pkg:github/team-charls/charls", "BSD-3-Clause", charls),
        Component("llama.cpp", f"in-{binding}", "pkg:github/ggml-org/llama.cpp", "MIT", llama),
        Component("fonts", "1", "pkg:generic/noto-and-droid", "OFL-1.1 AND Apache-2.0", fonts),
        Component("lung-segmenter", "1", "pkg:generic/lung-segmenter", "Data: CC-BY-4.0", lungs),
    }


def _with_texts(component: Component) -> Component:
    texts = tuple(text for text in component.texts if text.is_file())
    standard = (names for key, names in _STANDARD_TEXTS.items() if key in component.licence)
    return replace(component, texts=texts or tuple(_TEXTS / at for at in next(standard, ())))


def _copy_texts(component: Component, folder: Path) -> None:
    if not component.texts:
        say(f"{component.name} carries no licence text; only its name is listed.")
    for number, text in enumerate(component.texts, 1):
        folder.mkdir(parents=True, exist_ok=True)
        name = f"{number}-{text.name}" if (folder / text.name).exists() else text.name
        shutil.copyfile(text, folder / name)


if __name__ == "__main__":
    listed, program, release = sys.argv[1:]
    taken = json.loads(Path(listed).read_text(encoding="utf-8"))
    try:
        write_notices(map(Path, taken), Path(program), release)
    except SetupError as error:
        sys.exit(str(error))
