"""The image viewer. Panes that share a view are linked."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from overread.domain.picture import Picture

_PIXELS_PER_WINDOW = 400
_WHEEL_NOTCH, _ZOOM_STEP = 120, 1.2
_HELP = "Drag: window and level. Right-drag: pan. Ctrl+wheel: zoom. Wheel: next slice or image."


class View(QObject):
    """How the user is looking at an image. It never changes what a model is given."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reset()

    def reset(self) -> None:
        self.window: tuple[float, float] | None = None
        self.inverted = False
        self.zoom = 1.0
        self.pan = QPointF()
        self.changed.emit()

    def set_window(self, window: tuple[float, float] | None) -> None:
        self.window = window
        self.changed.emit()

    def invert(self) -> None:
        self.inverted = not self.inverted
        self.changed.emit()

    def move(self, by: QPointF) -> None:
        self.pan += by
        self.changed.emit()

    def magnify(self, factor: float, about: QPointF | None = None) -> None:
        """`about` is measured from the centre of the pane, and stays where it is."""
        zoom, about = min(32.0, max(0.25, self.zoom * factor)), about or QPointF()
        self.pan, self.zoom = about + (self.pan - about) * (zoom / self.zoom), zoom
        self.changed.emit()

    def applied_to(self, picture: Picture) -> Picture:
        low, high = self.window or (picture.low, picture.high)
        return replace(picture, low=low, high=high, inverted=picture.inverted != self.inverted)


class Viewer(QWidget):
    stepped = Signal(int)

    def __init__(self, view: View, name: str, *, readout: bool = False) -> None:
        super().__init__()
        self.view = view
        self.picture: Picture | None = None
        self._message = ""
        self._readout = readout
        self._last_position = QPointF()
        self._wheel = 0
        self._drawn: tuple[object, QImage] = (None, QImage())
        self.setAccessibleName(name)
        self.setToolTip(_HELP)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(120, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        view.changed.connect(self.update)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.update()

    def show_message(self, message: str) -> None:
        self.picture, self._message = None, message
        self.update()

    def placement(self, picture: Picture) -> tuple[QRectF, float]:
        """Where it is drawn, and the size of one of its pixels."""
        rows, columns = picture.values.shape[:2]
        scale = self.view.zoom * min(self.width() / columns, self.height() / rows)
        target = QRectF(QPointF(), QSizeF(columns * scale, rows * scale))
        target.moveCenter(QRectF(self.rect()).center() + self.view.pan)
        return target, scale

    def paintEvent(self, event: QPaintEvent) -> None:
        inside = self.rect().adjusted(10, 8, -10, -8)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            painter.setPen(QColor("#c9d2dc"))
            if self.picture is None:
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(inside, flags, self._message)
                return
            shown = self.view.applied_to(self.picture)
            rows, columns = shown.values.shape[:2]
            target, scale = self.placement(shown)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, self._image(shown, scale * self.devicePixelRatioF()))
            if self.hasFocus():
                painter.drawRect(self.rect().adjusted(1, 1, -2, -2))
            if self._readout:
                level, width = shown.level_and_width
                text = f"W {width:.5g}  L {level:.5g}    {columns} × {rows}    {scale:.0%}"
                box = painter.boundingRect(inside, Qt.AlignmentFlag.AlignBottom, text)
                painter.fillRect(box.adjusted(-5, -2, 5, 2), QColor(0, 0, 0, 190))
                painter.drawText(inside, Qt.AlignmentFlag.AlignBottom, text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                self.stepped.emit(1 if event.key() == Qt.Key.Key_Down else -1)
            case Qt.Key.Key_Plus | Qt.Key.Key_Equal | Qt.Key.Key_Minus:
                self.view.magnify(_ZOOM_STEP ** (-1 if event.key() == Qt.Key.Key_Minus else 1))
            case Qt.Key.Key_0:
                self.view.reset()
            case _:
                super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_position = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._last_position = event.position()
        self.view.reset()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last_position = event.position() - self._last_position, event.position()
        if self.picture is None:
            return
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self.view.move(moved)
            return
        shown = self.view.applied_to(self.picture)
        width = shown.high - shown.low
        # Down darkens, whichever way the stored values run.
        darker = moved.y() * (-1 if shown.inverted else 1) / _PIXELS_PER_WINDOW
        level = (shown.low + shown.high) / 2 + darker * width
        width *= 2 ** (2 * moved.x() / _PIXELS_PER_WINDOW)
        self.view.set_window((level - width / 2, level + width / 2))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            about = event.position() - QRectF(self.rect()).center()
            self.view.magnify(_ZOOM_STEP ** (turned / _WHEEL_NOTCH), about)
            return
        # A touchpad sends many small turns.
        self._wheel += turned
        if notches := int(self._wheel / _WHEEL_NOTCH):
            self._wheel -= notches * _WHEEL_NOTCH
            self.stepped.emit(-notches)

    def _image(self, shown: Picture, scale: float) -> QImage:
        # Windowing every pixel of a large radiograph would make dragging lag.
        step = max(1, int(1 / (1.5 * scale)))
        key = (self.picture, shown.low, shown.high, shown.inverted, step)
        if key != self._drawn[0]:
            levels = replace(shown, values=shown.values[::step, ::step]).displayed()
            pixels = np.ascontiguousarray(levels * 255 + 0.5, dtype=np.uint8)
            form = QImage.Format.Format_RGB888 if shown.colour else QImage.Format.Format_Grayscale8
            rows, columns = pixels.shape[:2]
            self._drawn = (key, QImage(pixels.data, columns, rows, pixels.strides[0], form).copy())
        return self._drawn[1]
