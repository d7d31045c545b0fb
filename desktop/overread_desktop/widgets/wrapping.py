from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from overread_desktop.widgets.basics import Part, row


class Wrapping(QWidget):
    """Parts side by side, or one above the other where they have fewer pixels than they need."""

    def __init__(self, needs: int, *parts: Part, gap: int = 8) -> None:
        super().__init__()
        self._needs, self._box = needs, row(*parts, gap=gap)
        self.setLayout(self._box)

    def minimumSizeHint(self) -> QSize:
        items = (self._box.itemAt(at) for at in range(self._box.count()))
        widest = max(item.minimumSize().width() for item in items if item)
        return QSize(widest, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._box.setDirection(
            ways.LeftToRight if self.width() >= self._needs else ways.TopToBottom
        )
