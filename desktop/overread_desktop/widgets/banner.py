from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from overread.domain.audit import Verdict
from overread.domain.palette import VERDICT_SIGNS
from overread_desktop.widgets.basics import STRETCH, Part, button, column, holder, label, mark, row


class Banner(QFrame):
    """A status by colour, sign and words. Hidden until it has something to say."""

    def __init__(self, role: str = "strong", *, dismissable: bool = False) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._sign = label(role="heading", wrap=False)
        self.headline, self.detail = label(role=role), label()
        for text in (self.headline, self.detail):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._row = layout = row(self._sign, (column(self.headline, self.detail, gap=1), 1), gap=12)
        layout.setContentsMargins(14, 8, 12, 8)
        if dismissable:
            layout.addWidget(button("Dismiss", self.hide, "tool"))
        self.setLayout(layout)
        self.hide()

    def say(self, verdict: Verdict, headline: str, detail: str = "") -> None:
        self._sign.setText(VERDICT_SIGNS[verdict])
        self.headline.setText(headline)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        mark(self, verdict)
        mark(self._sign, verdict)
        self.show()

    def offer(self, action: QWidget) -> None:
        self._row.addWidget(action)

    def complain(self, message: str) -> None:
        self.say("breaks", message)


def under_verdict(verdict: Verdict, headline: str, detail: str, parts: Iterable[Part]) -> QWidget:
    """A result to scroll through, with its verdict on top."""
    banner = Banner()
    layout = column(banner, *parts, STRETCH, gap=10)
    layout.setContentsMargins(0, 0, 4, 0)
    view = holder(layout)
    banner.say(verdict, headline, detail)
    return view
