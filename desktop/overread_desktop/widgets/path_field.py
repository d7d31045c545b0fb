from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from overread_desktop.widgets.basics import button, row

Kind = Literal["file", "folder", "either", "new"]


class PathField(QWidget):
    """A path that can be typed, pasted or browsed for."""

    def __init__(self, name: str, kind: Kind, types: str = "", hint: str = "") -> None:
        super().__init__()
        self._name, self._types = name, types
        self.edit = QLineEdit(placeholderText=hint)
        self.edit.setAccessibleName(name)
        kinds = {"Folder…": "folder", "File…": "file"} if kind == "either" else {"Browse…": kind}
        buttons = (button(text, partial(self._browse, each)) for text, each in kinds.items())
        self.setLayout(row(self.edit, *buttons))
        self.setFocusProxy(self.edit)

    def path(self) -> Path | None:
        # Windows' "Copy as path" adds quotes.
        text = self.edit.text().strip().strip('"')
        return Path(text).expanduser() if text else None

    def set_path(self, path: Path | None) -> None:
        self.edit.setText(str(path or ""))

    def _browse(self, kind: str) -> None:
        start = self.edit.text()
        if kind == "folder":
            chosen = QFileDialog.getExistingDirectory(self, self._name, start)
        elif kind == "new":
            chosen = QFileDialog.getSaveFileName(self, self._name, start, self._types)[0]
        else:
            types = f"{self._types};;All files (*)"
            chosen = QFileDialog.getOpenFileName(self, self._name, start, types)[0]
        if chosen:
            self.edit.setText(chosen)
