"""The folder from which a tool's results are imported unasked."""

from PySide6.QtWidgets import QWidget

from overread.domain.inventory import Tool
from overread_desktop.backend import Backend


class WatchedFolder(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend

    def show_tool(self, tool: Tool) -> None:
        self._tool = tool.name


def import_watched(backend: Backend) -> None:
    """Call once, as the window opens."""
