"""Finding the files that a table's cell names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from overread.tables.cells import visible


class FileFinder:
    """Finds a file from a path that may start higher or lower than the folder that was added."""

    def __init__(self, files: list[str]) -> None:
        self._whole: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, list[str]] = defaultdict(list)
        for file in files:
            path = plain_path(file)
            self._whole[path].append(file)
            for spelling in {path, without_suffix(path)}:
                for ending in _endings(spelling):
                    self._endings[ending].append(file)

    def find(self, text: str) -> list[str]:
        path = plain_path(text)
        whole = next((self._whole[at] for at in _endings(path) if at in self._whole), None)
        found = whole or self._endings.get(path, [])
        # Names that differ only in case are different files on Linux.
        return [text] if text in found else found


def plain_path(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", visible(text))
    return text.replace("\\\\", "/").replace("\\", "/").casefold().removeprefix("./")


def without_suffix(path: str) -> str:
    unpacked = path[:-3] if path.lower().endswith(".nii.gz") else path
    return unpacked.removesuffix(PurePosixPath(unpacked).suffix)


def folders_by_name(files: list[str]) -> dict[str, dict[str, list[str]]]:
    """By ending, then by path, the files below each folder. MIMIC keeps study 123 in s123."""
    named: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        parts = file.split("/")[:-1]
        for depth, part in enumerate(map(plain_path, parts), 1):
            for name in {
                *_endings(plain_path("/".join(parts[:depth]))),
                re.sub(r"^s(?=\d{8}$)", "", part),
            }:
                named[name]["/".join(parts[:depth])].append(file)
    return named


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
