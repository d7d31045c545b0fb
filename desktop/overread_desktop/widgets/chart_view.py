from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from overread_desktop.backend import Backend

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing, Hotspot

PIXELS_PER_INCH = 104
_SETTLE_MILLISECONDS = 40


class ChartView(QWidget):
    """A chart whose parts can be clicked. Matplotlib loads and runs off the window's thread."""

    clicked = Signal(object)

    def __init__(self, backend: Backend, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self._backend = backend
        self._make: Callable[[], Drawing] | None = None
        self._selected: object = None
        self.image = QImage()
        self.is_drawing = False
        self.hotspots: tuple[Hotspot, ...] = ()
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._render)
        backend.palette_changed.connect(self._settle.start)
        self._request = object()
        self.destroyed.connect(partial(_forget, backend, self._request))

    def draw(self, make: Callable[[], "Drawing"] | None) -> None:
        """The old chart goes at once, so that it is never read under a new heading."""
        self.image, self.hotspots = QImage(), ()
        self.redraw(make)

    def draw_at_height(self, make: Callable[[], "Drawing"], inches: Callable[[], float]) -> None:
        """For a chart that knows its own height, but not before matplotlib has loaded."""

        def draw(height: float) -> None:
            self.setFixedHeight(round(PIXELS_PER_INCH * height))
            self.draw(make)

        self._backend.compute(self._request, "charts", inches, draw)

    def redraw(self, make: Callable[[], "Drawing"] | None) -> None:
        """A later state of the same chart. The old one stays until then, or it would flicker."""
        self._make, self.is_drawing = make, make is not None
        self._backend.forget(self._request)
        self._settle.start()
        self.update()

    def select(self, key: object) -> None:
        self._selected = key
        self.update()

    def box_of(self, spot: "Hotspot") -> QRectF:
        width, height = self.width(), self.height()
        return QRectF(
            spot.left * width, spot.top * height, spot.width * width, spot.height * height
        )

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._settle.start()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._settle.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawImage(self.rect(), self.image)
            painter.setPen(QPen(QColor(self._backend.palette.text), 1.5))
            for spot in self.hotspots if self._selected is not None else ():
                if spot.key == self._selected:
                    painter.drawRoundedRect(self.box_of(spot).adjusted(1, 1, -1, -1), 2, 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._spot_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if spot := self._spot_at(event.position()):
            self.clicked.emit(spot.key)

    def _spot_at(self, point: QPointF) -> "Hotspot | None":
        x, y = point.x() / self.width(), point.y() / self.height()
        for spot in self.hotspots:
            if 0 <= x - spot.left <= spot.width and 0 <= y - spot.top <= spot.height:
                return spot
        return None

    def _render(self) -> None:
        make, palette = self._make, self._backend.palette
        if make is None:
            return
        inches = (
            max(self.width(), 260) / PIXELS_PER_INCH,
            max(self.height(), 110) / PIXELS_PER_INCH,
        )
        dpi = PIXELS_PER_INCH * self.devicePixelRatioF()

        def work() -> tuple[QImage, tuple["Hotspot", ...]]:
            from overread.charts.canvas import render

            chart = render(make(), inches, dpi, palette)
            return QImage.fromData(chart.png), chart.hotspots

        self._backend.compute(self._request, "charts", work, self._show)

    def _show(self, chart: tuple[QImage, tuple["Hotspot", ...]]) -> None:
        self.image, self.hotspots = chart
        self.is_drawing = False
        self.update()


def _forget(backend: Backend, request: object, *_: object) -> None:
    backend.forget(request)


def warm_up(backend: Backend) -> None:
    """Loads matplotlib and its fonts, so that the first chart need not wait for them."""

    def work() -> None:
        from overread.charts.canvas import render

        render(lambda figure, palette: [], (1, 1), PIXELS_PER_INCH, backend.palette)

    backend.compute(warm_up, "charts", work, lambda _: None)
