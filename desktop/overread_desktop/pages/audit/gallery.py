"""The cases that flipped, each as a pair of thumbnails with both scores."""

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QImage, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from overread.domain import wording
from overread.domain.changes import consequence
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.thumbnails import Index, PairRows

_NARROWEST_TILE = 205
_MARGIN, _GAP, _LINE = 6, 1, 16
_SCROLL_BAR = 12
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Gallery(QListView):
    opened = Signal(int)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.rows = PairRows(backend, self)
        self.setModel(self.rows)
        self.setItemDelegate(_Tile(backend, self))
        self.setAccessibleName("Cases that changed, unchanged beside shifted")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QListView { background: transparent; }")
        self.setMouseTracking(True)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda index: self.opened.emit(index.row()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.width() - _SCROLL_BAR
        width = room // max(1, room // _NARROWEST_TILE)
        self.setGridSize(QSize(width, _side(width) + 2 * _LINE + _MARGIN + _GAP))
        super().resizeEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(2 * _LINE)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        opens = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if opens and self.currentIndex().isValid():
            self.opened.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)


class _Tile(QStyledItemDelegate):
    def __init__(self, backend: Backend, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._backend, self._gallery = backend, gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rows, palette = self._gallery.rows, self._backend.palette
        assert rows.listed
        example, label = rows.listed.example(index.row()), rows.listed.label
        box, side = option.rect.adjusted(_MARGIN, _MARGIN, 0, 0), _side(option.rect.width())
        panes = [QRect(box.left() + at * (side + _GAP), box.top(), side, side) for at in (0, 1)]
        painter.save()
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(option.rect, QColor(palette.tint(palette.accent, 0.22)))
        font = QFont(option.font)
        font.setPixelSize(11)
        painter.setFont(font)
        _draw_pictures(painter, panes, rows.thumbnails(index.row()))

        painter.setPen(QColor(palette.text))
        scores = (("Unchanged", example.baseline_score), ("Shifted", example.shifted_score))
        for pane, (name, score) in zip(panes, scores, strict=True):
            line = QRect(pane.left(), pane.bottom() + _GAP, side, _LINE)
            painter.drawText(line, _LEFT, f"{name} {wording.number(score, percent=False)}")

        line = QRect(box.left(), box.top() + side + _LINE, 2 * side + _GAP, _LINE)
        change = consequence(example, label)
        painter.setPen(QColor(palette.verdicts[change.verdict or "inconclusive"]))
        painter.drawText(line, _RIGHT, str(change))
        metrics = painter.fontMetrics()
        room = line.width() - metrics.horizontalAdvance(f"  {change}")
        reference = wording.reference_text(example.has_finding, label)
        painter.setPen(QColor(palette.muted))
        painter.drawText(
            line, _LEFT, metrics.elidedText(reference, Qt.TextElideMode.ElideRight, room)
        )
        painter.restore()


def _side(tile_width: int) -> int:
    return (tile_width - 2 * _MARGIN - _GAP) // 2


def _draw_pictures(
    painter: QPainter, panes: list[QRect], pictures: tuple[QImage, QImage] | str
) -> None:
    if isinstance(pictures, str):
        both = panes[0].united(panes[1])
        painter.fillRect(both, Qt.GlobalColor.black)
        painter.setPen(QColor("#c9d2dc"))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(both.adjusted(6, 4, -6, -4), flags, pictures)
        return
    ratio = painter.device().devicePixelRatioF()
    for pane, image in zip(panes, pictures, strict=True):
        target = QRect(
            pane.topLeft(), image.size().scaled(pane.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        target.moveCenter(pane.center())
        # The painter's own scaling would turn grid lines and noise into moiré.
        fitted = image.scaled(
            target.size() * ratio, mode=Qt.TransformationMode.SmoothTransformation
        )
        painter.fillRect(pane, Qt.GlobalColor.black)
        painter.drawImage(target, fitted)
