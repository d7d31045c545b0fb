from PySide6.QtWidgets import QWidget

from overread_desktop.widgets.basics import STRETCH, button, column, row


class Fold(QWidget):
    """What few people need, behind a button."""

    def __init__(self, subject: str, content: QWidget) -> None:
        super().__init__()
        self._subject, self._content = subject, content
        self._button = button("", self._toggle, "tool")
        self.setLayout(column(row(self._button, STRETCH), content))
        self._toggle()

    def _toggle(self) -> None:
        self._content.setVisible(not self._content.isVisibleTo(self))
        verb = "Hide" if self._content.isVisibleTo(self) else "Show"
        self._button.setText(f"{verb} {self._subject}")
