from PySide6.QtWidgets import QWidget

from overread.operations.listing import Contents
from overread_desktop.backend import Backend


class VersusTab(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()

    def show_contents(self, contents: Contents) -> None:
        pass
