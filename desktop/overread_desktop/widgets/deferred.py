from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from overread_desktop.widgets.basics import column


class Deferred(QWidget):
    """Built when it is first seen. Building all of a result's tabs at once stalls the window."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build: Callable[[], QWidget] | None = build
        self._box = column()
        self.setLayout(self._box)

    def showEvent(self, event: QShowEvent) -> None:
        if build := self._build:
            self._build = None
            self._box.addWidget(content := build())
            content.show()
