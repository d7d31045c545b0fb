"""Short ways to make the ordinary widgets, in the window's style."""

import html
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from overread.domain.audit import Verdict
from overread_desktop.widgets.choice import Choice

STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    """Always plain text, so that nothing in a header or a table is read as markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def plain_tip(text: str) -> str:
    """For setToolTip, which has no plain mode and guesses whether its text is markup."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def button(text: str, on_click: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    # A single ampersand would vanish, and mark a shortcut.
    widget = QPushButton(text.replace("&", "&&"))
    widget.setProperty("role", role)
    widget.setToolTip(plain_tip(tip))
    if not any(map(str.isalnum, text)):
        # A screen reader would say "single left angle quotation mark".
        widget.setAccessibleName(tip)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: on_click())
    return widget


def chooser(name: str, items: Iterable[tuple[str, Any]] = (), letters: int = 12) -> QComboBox:
    widget = Choice()
    widget.setAccessibleName(name)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(letters)
    widget.setMaxVisibleItems(24)
    refill(widget, items)
    return widget


def refill(box: QComboBox, items: Iterable[tuple[str, Any]]) -> bool:
    """Keeps the choice if it is still offered, silently. Returns whether the choice changed."""
    before = box.currentData()
    box.blockSignals(True)
    box.clear()
    for text, value in items:
        box.addItem(text, value)
    box.setCurrentIndex(max(0, box.findData(before)))
    box.blockSignals(False)
    return bool(box.currentData() != before)


def choose(box: QComboBox, value: object) -> None:
    if (index := box.findData(value)) >= 0:
        box.setCurrentIndex(index)


def row(*parts: Part, gap: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def holder(layout: QLayout, name: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(*parts: Part, gap: int = 8, margin: int = 14) -> QFrame:
    return holder(column(*parts, gap=gap, margin=margin), "card")


def scrolling(content: QWidget | None = None) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    if content:
        set_content(area, content)
    return area


def set_content(area: QScrollArea, content: QWidget) -> None:
    # Later, because one of the old buttons may be what asked for this.
    if old := area.takeWidget():
        old.setParent(area)
        old.hide()
        old.deleteLater()
    content.setObjectName("scrolled")
    area.setWidget(content)


def mark(widget: QWidget, verdict: Verdict) -> None:
    restyle(widget, "verdict", verdict)


def restyle(widget: QWidget, name: str, value: str) -> None:
    """Sets a property by which the style sheet chooses."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def empty_page(title: str, advice: str, *buttons: QPushButton) -> QWidget:
    heading, text = label(title, "title"), label(advice, "muted")
    for each in (heading, text):
        each.setAlignment(Qt.AlignmentFlag.AlignCenter)
    middle = column(STRETCH, heading, text, row(STRETCH, *buttons, STRETCH), STRETCH, gap=14)
    return holder(row(STRETCH, (middle, 2), STRETCH))


def confirm(
    parent: QWidget, question: str, verb: str, on_yes: Callable[[], object], refusal: str = "Keep"
) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Overread", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: on_yes())
    box.setDefaultButton(box.addButton(refusal, QMessageBox.ButtonRole.RejectRole))
    box.open()


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
