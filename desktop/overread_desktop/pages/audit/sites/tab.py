from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from overread.operations.listing import Contents
from overread_desktop.backend import Backend


class SitesTab(QWidget):
    audit_wanted = Signal(str, str)
    """The data set to audit on, and the target whose shifts are to seed the plan."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()

    def show_contents(self, contents: Contents) -> None:
        pass
