from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from overread.operations.building import build_request
from overread.operations.operation import Answer, Asked, Operation
from overread_desktop.backend import Backend, RunningJob
from overread_desktop.widgets.basics import column
from overread_desktop.widgets.job_bar import JobRow

_REDRAW_MILLISECONDS = 200


class Activity(QWidget):
    """A dialog's one job, with its progress. The dialog covers the window's own list of jobs."""

    started = Signal()
    failed = Signal(str)
    ended = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(visible=False)
        self._backend = backend
        self._running: tuple[RunningJob, JobRow] | None = None
        self._abandoned = False
        self._timer = QTimer(self, interval=_REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self._redraw)
        self._layout = column()
        self.setLayout(self._layout)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def run(
        self,
        title: str,
        operation: Operation[Asked, Answer],
        arguments: dict[str, Any],
        on_done: Callable[[Answer], object],
    ) -> None:
        def answered(answer: Answer) -> None:
            if not self._abandoned:
                on_done(answer)

        request = build_request(operation, arguments)
        self._backend.start(title, operation, request, answered, self.failed.emit, self._end)
        running = self._backend.jobs[-1]
        self._running = (running, shown := JobRow(running))
        shown.cancel.setText("Stop")
        self._layout.addWidget(shown)
        self._timer.start()
        self.show()
        self.started.emit()

    def abandon(self) -> None:
        self._abandoned = True
        if self._running:
            self._running[0].job.cancel()

    def _redraw(self) -> None:
        if self._running:
            self._running[1].redraw()

    def _end(self) -> None:
        if self._running:
            self._running[1].hide()
            self._running[1].deleteLater()
        self._running = None
        self._timer.stop()
        self.hide()
        self.ended.emit()
