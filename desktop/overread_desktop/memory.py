"""How the window was left. It is read before the engine has loaded, so it imports none of it."""

import os
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QByteArray, QSettings


def memory_file() -> Path:
    folder = os.environ.get("OVERREAD_HOME") or user_data_path("overread", appauthor=False)
    return Path(folder) / "window.ini"


class Memory:
    """Holds nothing of a workspace. A lost or damaged file only means the first-time layout."""

    def __init__(self) -> None:
        self._file = QSettings(str(memory_file()), QSettings.Format.IniFormat)

    def geometry(self) -> QByteArray:
        found = self._file.value("geometry")
        return found if isinstance(found, QByteArray) else QByteArray()

    def recall(self, name: str) -> str:
        found = self._file.value(name)
        return found if isinstance(found, str) else ""

    def keep(self, **values: str | QByteArray) -> None:
        for name, value in values.items():
            self._file.setValue(name, value)
        self._file.sync()
