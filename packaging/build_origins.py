"""Which package each file of the frozen program came from. Run in the Python that was frozen."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

from dev_console import output_of

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|authors", re.I)
_NOT_TEXT = (".py", ".pyc", ".pyi", ".so", ".pyd", ".h", ".json")


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    purl: str
    licence: str
    """As its makers state it. Empty where only its texts tell."""
    texts: tuple[Path, ...] = field(default=(), compare=False)


def components_of(sources: Iterable[Path], own: Path) -> tuple[set[Component], list[Path]]:
    """With the files whose origin could not be found."""
    # Where pip replaced a package of conda's, pip's record is the true one.
    known = dict(_conda_files()) | dict(_python_files())
    found, unknown = set(), []
    for source in sources:
        if component := known.get(source) or known.get(source.resolve()) or _of_system(source):
            found.add(component)
        elif not source.is_relative_to(own) or source.suffix in (".so", ".dll", ".pyd"):
            unknown.append(source)
    return found, unknown


def python_package(distribution: metadata.Distribution) -> Component:
    facts, name = distribution.metadata, distribution.name.lower().replace("_", "-")
    classes = [at for at in facts.get_all("Classifier", []) if at.startswith("License ::")]
    stated = [*facts.get_all("License-Expression", []), *facts.get_all("License", [])]
    short = [at for at in stated if at and len(at) < 200 and "\n" not in at]
    licence = (short or ["; ".join(at.rpartition(":: ")[2] for at in classes)])[0]
    texts = tuple(
        Path(str(file.locate()))
        for file in distribution.files or ()
        if (_LICENCE_FILE.search(file.name) or "licenses" in file.parts[:2])
        and file.suffix not in _NOT_TEXT
    )
    version = distribution.version
    return Component(name, version, f"pkg:pypi/{name}@{version}", licence, texts)


def _python_files() -> Iterator[tuple[Path, Component]]:
    for distribution in metadata.distributions():
        if (distribution.read_text("INSTALLER") or "").strip() != "conda":
            component = python_package(distribution)
            yield from ((Path(str(file.locate())), component) for file in distribution.files or ())


def _conda_files() -> Iterator[tuple[Path, Component]]:
    for record in Path(sys.prefix, "conda-meta").glob("*.json"):
        facts = json.loads(record.read_text(encoding="utf-8"))
        name, version = facts["name"], facts["version"]
        unpacked = Path(facts.get("extracted_package_dir", ""), "info", "licenses")
        texts = tuple(sorted(file for file in unpacked.rglob("*") if file.is_file()))
        texts += tuple(Path(sys.prefix, at) for at in facts["files"] if "share/licenses/" in at)
        purl = f"pkg:conda/{name}@{version}?build={facts['build']}&channel=conda-forge"
        component = Component(name, version, purl, facts.get("license", ""), texts)
        yield from ((Path(sys.prefix, file), component) for file in facts["files"])


def _of_system(source: Path) -> Component | None:
    home = Path(sys.base_prefix)
    if home != Path("/usr") and source.is_relative_to(home) and "site-packages" not in source.parts:
        version = ".".join(map(str, sys.version_info[:3]))
        texts = (*home.glob("LICENSE.txt"), *home.glob("lib/python*/LICENSE.txt"))
        return Component("python", version, f"pkg:generic/python@{version}", "PSF-2.0", texts)
    if sys.platform == "linux" and source.parts[1] in ("usr", "lib", "lib64"):
        real = source.resolve()
        # dpkg may know a file by its name from before /lib was merged into /usr.
        for name in (real, Path("/", *real.parts[2:])):
            if owner := output_of(["dpkg-query", "--search", name]):
                return _debian_package(owner.decode().partition(": ")[0])
    return None


@cache
def _debian_package(owner: str) -> Component:
    name = owner.partition(":")[0]
    version = (output_of(["dpkg-query", "--show", "-f${Version}", owner]) or b"").decode()
    text = Path("/usr/share/doc", name, "copyright")
    return Component(name, version, f"pkg:deb/debian/{name}@{version}", "", (text,))
