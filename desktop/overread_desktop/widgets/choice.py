import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QEnterEvent, QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

_NARROWEST, _WIDEST_LIST, _LIST_MARGIN = 130, 760, 30


class Choice(QComboBox):
    """Gives way on a narrow page. A name that is cut short says so, lest it pass for another."""

    _whole = ""

    def minimumSizeHint(self) -> QSize:
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), _NARROWEST), hint.height())

    def shown_text(self) -> str:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        parts = (QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField)
        room = self.style().subControlRect(*parts, self).width()
        # Versions and dates differ at their ends.
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideMiddle, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isEditable() or (shown := self.shown_text()) == self.currentText():
            super().paintEvent(event)
            return
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = shown
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def enterEvent(self, event: QEnterEvent) -> None:
        if self.toolTip() == self._whole:
            is_cut = self.shown_text() != self.currentText()
            self._whole = f"<p>{html.escape(self.currentText())}</p>" if is_cut else ""
            self.setToolTip(self._whole)
        super().enterEvent(event)

    def showPopup(self) -> None:
        needed = min(self.view().sizeHintForColumn(0) + _LIST_MARGIN, _WIDEST_LIST)
        self.view().setMinimumWidth(needed)
        super().showPopup()
