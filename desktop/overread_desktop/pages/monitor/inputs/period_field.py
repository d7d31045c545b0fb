from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from overread_desktop.widgets.basics import label, plain_tip, row

_TIP = "A day, a month or a year, as in 2025-03-31, 2025-03 or 2025. Leave it empty for no limit."


class PeriodField(QWidget):
    edited = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.first, self.last = QLineEdit(), QLineEdit()
        for end, word in ((self.first, "from"), (self.last, "to")):
            end.setAccessibleName(f"{name} {word}")
            end.setPlaceholderText("YYYY-MM-DD")
            end.setToolTip(plain_tip(_TIP))
            end.setFixedWidth(112)
            end.editingFinished.connect(self.edited)
        words = [label(word, "muted", wrap=False) for word in ("from", "to")]
        self.setLayout(row(words[0], self.first, words[1], self.last, gap=6))

    def period(self) -> str | None:
        ends = [end.text().strip() for end in (self.first, self.last)]
        return "..".join(ends) if any(ends) else None

    def clear(self) -> None:
        self.first.clear()
        self.last.clear()
