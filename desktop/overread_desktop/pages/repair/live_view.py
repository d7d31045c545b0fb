"""A repair or a training while it runs."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from overread.domain.training import Curve
from overread.domain.wording import capitalised, time_left
from overread_desktop.backend import Backend, RunningJob
from overread_desktop.widgets.basics import STRETCH, button, column, label, row
from overread_desktop.widgets.chart_view import ChartView

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

CURVE_NAME = "Training loss, and balanced accuracy on the selection cases"
FLATTERING = (
    "The selection cases choose what is kept, so they flatter it. The verdict comes from other "
    "patients."
)
_REDRAW_MILLISECONDS = 250
# Drawing takes processor time from the training.
_REDRAWS_PER_CHART = 8


class LiveView(QFrame):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("card")
        self.running: RunningJob | None = None
        self.curve: Curve | None = None
        self._redraws_since_chart = 0
        self.title, self.stage = label(role="heading"), label()
        self.left, self._notices = label(role="muted", wrap=False), label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self.cancel = button("Cancel", self._cancel)
        self.chart = ChartView(backend, CURVE_NAME)
        self.chart.setMinimumHeight(220)
        self._caption = label(role="small")
        self.setLayout(
            column(
                row((self.title, 1), self.cancel),
                row((self.stage, 1), self.left),
                self._bar,
                self._notices,
                (self.chart, 100),
                self._caption,
                STRETCH,
                margin=14,
            )
        )
        self._timer = QTimer(self, interval=_REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self._redraw)

    def follow(self, running: RunningJob | None, title: str = "") -> None:
        self.running, self.curve = running, None
        self._redraws_since_chart = _REDRAWS_PER_CHART
        self.chart.draw(None)
        self.setVisible(running is not None)
        if running:
            self.title.setText(title)
            self._timer.start()
            self._redraw()
        else:
            self._timer.stop()

    def _cancel(self) -> None:
        assert self.running
        self.running.job.cancel()
        self._redraw()

    def _redraw(self) -> None:
        assert self.running
        running = self.running
        progress, stopping = running.progress, running.job.cancelled
        if stopping or not progress.is_notice:
            self.stage.setText("Stopping" if stopping else progress.message)
        left = "" if stopping else time_left(progress.seconds_left)
        self.left.setText(left and f"{capitalised(left)} in this stage")
        self.cancel.setEnabled(not stopping)
        self._bar.setMaximum(0 if progress.fraction is None else 1000)
        self._bar.setValue(round(1000 * (progress.fraction or 0)))
        self._notices.setText("\n".join(running.notices))
        self._notices.setVisible(bool(running.notices))
        self._follow_curve(running.curve)

    def _follow_curve(self, curve: Curve | None) -> None:
        self._redraws_since_chart += 1
        is_due = self._redraws_since_chart > _REDRAWS_PER_CHART and not self.chart.is_drawing
        if curve and curve is not self.curve and is_due and self.isVisible():
            self.curve, self._redraws_since_chart = curve, 0
            self.chart.redraw(partial(curve_drawing, curve, None))
        self.chart.setVisible(self.curve is not None)
        self._caption.setText(
            FLATTERING if self.curve else "If a network is trained, its curves appear here."
        )


def curve_drawing(curve: Curve, kept: int | None) -> "Drawing":
    from overread.charts.training_curves import training_curves

    return partial(training_curves, curve, kept)
