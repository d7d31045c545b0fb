"""The chart under the pointer and the arrow keys."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QFrame, QWidget

from overread.domain.monitoring import Monitoring, Period
from overread.domain.rate_series import MOST_PANELS, Span, series_of
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.rates.readings import Reading, reading
from overread_desktop.widgets.basics import column, label, row
from overread_desktop.widgets.chart_view import ChartView

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing, Hotspot

_LEAST_HEIGHT, _MARGINS, _PANEL_HEIGHT, _PANELS_ACROSS = 250, 170, 112, 3
_WIDEST_TEXT = 300
_Key = Qt.Key


class RateView(ChartView):
    moved_to = Signal(QPoint)
    """By the keys, perhaps out of view."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Flag rate over time. The arrow keys read out each period.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.pointed: Hotspot | None = None
        self.card = _Card(self)
        self._monitoring: Monitoring | None = None

    def show_rates(self, monitoring: Monitoring, span: Span | None, marked: str | None) -> None:
        self.clear()
        self._monitoring = monitoring
        panels = min(len(series_of(monitoring, monitoring.findings[0], span)), MOST_PANELS)
        rows = -(-panels // _PANELS_ACROSS)
        self.setMinimumHeight(max(_LEAST_HEIGHT, _MARGINS + rows * _PANEL_HEIGHT))
        self.draw(partial(_flag_rate, monitoring, span, marked))

    def clear(self) -> None:
        self._point_at(None)
        self.draw(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point_at(self._spot_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_tab = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        if by_tab and (lines := self._lines()):
            self._point_at(lines[0][-1])

    def focusOutEvent(self, event: QFocusEvent) -> None:
        # A dialog takes the focus only for a while, and the reader keeps their place.
        if event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, lines = event.key(), self._lines()
        moves: dict[int, tuple[int, int]] = {
            _Key.Key_Left: (0, -1),
            _Key.Key_Right: (0, 1),
            _Key.Key_Up: (-1, 0),
            _Key.Key_Down: (1, 0),
            _Key.Key_Home: (0, -len(self.hotspots)),
            _Key.Key_End: (0, len(self.hotspots)),
        }
        if key in moves and lines:
            spot = self._moved(lines, *moves[key])
            self.moved_to.emit(self.box_of(spot).center().toPoint())
            self._point_at(spot)
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Space) and self.pointed:
            self.clicked.emit(self.pointed.key)
        elif key == _Key.Key_Escape and self.pointed:
            self._point_at(None)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not (self.pointed and isinstance(period := self.pointed.key, Period)):
            return
        palette = self._backend.palette
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # The same period in every panel.
            for spot in self.hotspots:
                if isinstance(spot.key, Period) and spot.key.start == period.start:
                    self._cross_hair(painter, spot, QColor(palette.text), QColor(palette.accent))

    def _cross_hair(self, painter: QPainter, spot: "Hotspot", ink: QColor, dot: QColor) -> None:
        box, wash = self.box_of(spot), QColor(ink)
        wash.setAlphaF(0.07)
        painter.fillRect(box, wash)
        wash.setAlphaF(0.55)
        painter.setPen(QPen(wash, 1))
        x = box.center().x()
        painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
        if spot.level is None:
            return
        y = spot.level * self.height()
        if spot is self.pointed:
            line = next(at for at in self._lines() if any(each is spot for each in at))
            painter.setPen(QPen(wash, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(self.box_of(line[0]).left(), y), QPointF(x, y))
        painter.setPen(QPen(ink, 1.5))
        painter.setBrush(dot)
        painter.drawEllipse(QPointF(x, y), 4, 4)

    def _lines(self) -> list[list["Hotspot"]]:
        """Each stratum's periods, in order."""
        lines: dict[str | None, list[Hotspot]] = {}
        for spot in self.hotspots:
            if isinstance(spot.key, Period):
                lines.setdefault(spot.key.stratum, []).append(spot)
        return list(lines.values())

    def _moved(self, lines: list[list["Hotspot"]], down: int, along: int) -> "Hotspot":
        for number, line in enumerate(lines):
            for position, spot in enumerate(line):
                if spot is self.pointed:
                    next_line = lines[min(max(0, number + down), len(lines) - 1)]
                    return next_line[min(max(0, position + along), len(next_line) - 1)]
        return lines[0][0 if along < -1 else -1]

    def _point_at(self, spot: "Hotspot | None") -> None:
        if spot is self.pointed:
            return
        self.pointed = spot
        if spot and self._monitoring:
            said = reading(spot.key, self._monitoring)
            self.setAccessibleDescription(said.spoken)
            self.card.say(said, self.box_of(spot))
        else:
            self.card.hide()
        self.update()

    def _show(self, chart: tuple[QImage, tuple["Hotspot", ...]]) -> None:
        super()._show(chart)
        key = self.pointed.key if self.pointed else None
        self._point_at(next((spot for spot in self.hotspots if spot.key is key), None))


class _Card(QFrame):
    def __init__(self, chart: QWidget) -> None:
        super().__init__(chart)
        self.setObjectName("hover")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._chart = chart
        self.title, self._foot = label(role="strong", wrap=False), label(role="small", wrap=False)
        self.names, self.values = label(role="muted", wrap=False), label(wrap=False)
        table = row(self.names, (self.values, 1), gap=14)
        self.setLayout(column(self.title, table, self._foot, gap=4, margin=9))
        self.hide()

    def say(self, said: Reading, beside: QRectF) -> None:
        self.title.setText(self._fitted(said.title))
        self.names.setText("\n".join(name for name, _ in said.rows))
        self.values.setText("\n".join(self._fitted(value) for _, value in said.rows))
        self._foot.setText(said.foot)
        self._foot.setVisible(bool(said.foot))
        self.show()
        self.adjustSize()
        seen = self._chart.visibleRegion().boundingRect()
        x = beside.right() + 12
        if beside.center().x() > seen.center().x():
            x = beside.left() - 12 - self.width()
        y = min(beside.top() + 6, seen.bottom() - self.height())
        self.move(max(0, round(x)), max(seen.top(), round(y)))

    def _fitted(self, text: str) -> str:
        line = " ".join(text.split())
        return self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideMiddle, _WIDEST_TEXT)


def _flag_rate(monitoring: Monitoring, span: Span | None, marked: str | None) -> "Drawing":
    from overread.charts.flag_rate import flag_rate

    return partial(flag_rate, monitoring, monitoring.findings[0], span=span, marked=marked)
