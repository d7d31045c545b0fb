"""A viewer that shows boxes and a mark over its image, and lets the user draw a box."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen

from overread.domain.boxes import Box
from overread_desktop.widgets.viewer import View, Viewer

_FOUND, _DRAWN = QColor("#ffb347"), QColor("#73f28c")
_SMALLEST_SIDE = 3


class BoxViewer(Viewer):
    box_drawn = Signal()

    def __init__(self, view: View, name: str, *, readout: bool = False) -> None:
        super().__init__(view, name, readout=readout)
        self.boxes: Sequence[tuple[Box, str]] = ()
        self.drawn: Box | None = None
        self.mark = ""
        self._is_drawing = False
        self._corner = QPointF()

    def show_boxes(self, boxes: Sequence[tuple[Box, str]]) -> None:
        self.boxes = boxes
        self.update()

    def set_drawing(self, on: bool) -> None:
        """While it is on, a drag draws the box in place of changing the window."""
        self._is_drawing, self.drawn = on, None
        self.setCursor(Qt.CursorShape.CrossCursor if on else Qt.CursorShape.ArrowCursor)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.picture is None:
            return
        target, scale = self.placement(self.picture)
        shown = [(box, text, _FOUND) for box, text in self.boxes]
        shown += [(self.drawn, "", _DRAWN)] if self.drawn else []
        with QPainter(self) as painter:
            for box, text, colour in shown:
                sides = (scale * at for at in (box.x, box.y, box.width, box.height))
                frame = QRectF(*sides).translated(target.topLeft())
                painter.setPen(QPen(colour, 1.5))
                painter.drawRect(frame)
                _write(painter, frame.adjusted(4, 2, 400, 40), Qt.AlignmentFlag.AlignTop, text)
            painter.setPen(Qt.GlobalColor.white)
            foot = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter
            _write(painter, QRectF(self.rect().adjusted(0, 0, 0, -4)), foot, self.mark)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._corner = self._in_the_image(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._is_drawing and event.buttons() & Qt.MouseButton.LeftButton):
            super().mouseMoveEvent(event)
            return
        frame = QRectF(self._corner, self._in_the_image(event.position())).normalized()
        if min(frame.width(), frame.height()) >= _SMALLEST_SIDE:
            self.drawn = Box(x=frame.x(), y=frame.y(), width=frame.width(), height=frame.height())
            self.box_drawn.emit()
            self.update()

    def _in_the_image(self, position: QPointF) -> QPointF:
        if self.picture is None:
            return QPointF()
        (target, scale), (rows, columns) = (
            self.placement(self.picture),
            self.picture.values.shape[:2],
        )
        place = (position - target.topLeft()) / scale
        return QPointF(min(max(place.x(), 0), columns), min(max(place.y(), 0), rows))


def _write(painter: QPainter, room: QRectF, where: Qt.AlignmentFlag, text: str) -> None:
    if text:
        ground = painter.boundingRect(room, where, text).adjusted(-3, 0, 3, 0)
        painter.fillRect(ground, QColor(0, 0, 0, 190))
        painter.drawText(room, where, text)
