from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from overread_desktop.dialogs.add_studies import TABLE_SUFFIXES
from overread_desktop.widgets.path_field import PathField

MESSAGE_SUFFIXES = (".hl7", ".oru")


class SourceField(PathField):
    """One file or folder, or several files that were picked together."""

    def __init__(self, name: str, hint: str) -> None:
        suffixes = (*TABLE_SUFFIXES, *MESSAGE_SUFFIXES, ".dcm", ".zip")
        super().__init__(name, "either", f"{name} ({' '.join(f'*{at}' for at in suffixes)})", hint)
        self._several: dict[str, Sequence[Path]] = {}

    def paths(self) -> list[Path]:
        return list(self._several.get(self.edit.text()) or filter(None, [self.path()]))

    def set_paths(self, paths: Sequence[Path]) -> None:
        text = f"{paths[0]} and {len(paths) - 1:,} more" if paths[1:] else "".join(map(str, paths))
        self._several = {text: paths}
        self.edit.clear()
        self.edit.setText(text)

    def _browse(self, kind: str) -> None:
        if kind == "folder":
            super()._browse(kind)
            return
        start, types = "".join(map(str, self.paths()[:1])), f"{self._types};;All files (*)"
        if chosen := QFileDialog.getOpenFileNames(self, self._name, start, types)[0]:
            self.set_paths([Path(each) for each in chosen])
