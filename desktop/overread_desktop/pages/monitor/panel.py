from abc import abstractmethod

from PySide6.QtWidgets import QWidget

from overread.domain.inventory import Tool
from overread_desktop.backend import Backend


class ToolPanel(QWidget):
    """A tab of the Monitor page."""

    title: str

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend

    @abstractmethod
    def show_tool(self, tool: Tool) -> None:
        """Called while the tab is in view, when the tool or anything stored for it has changed."""
