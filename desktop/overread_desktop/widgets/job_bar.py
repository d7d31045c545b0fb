from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QWidget

from overread.domain.wording import DISCLAIMER, time_left
from overread_desktop.backend import Backend, RunningJob
from overread_desktop.widgets.basics import button, column, label, row

_REDRAW_MILLISECONDS = 200


class JobRow(QWidget):
    def __init__(self, running: RunningJob) -> None:
        super().__init__()
        self._running = running
        self.status = label(role="muted", wrap=False)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(220)
        self._bar.setAccessibleName(f"Progress of {running.title}")
        self.cancel = button("Cancel", running.job.cancel, "tool")
        self.cancel.setAccessibleName(f"Cancel {running.title}")
        title = label(running.title, "strong", wrap=False)
        self.setLayout(row(title, (self.status, 1), self._bar, self.cancel, gap=12))
        self.redraw()

    def redraw(self) -> None:
        progress, stopping = self._running.progress, self._running.job.cancelled
        message = progress.message.removeprefix(f"{self._running.title}: ")
        parts = filter(None, (message, time_left(progress.seconds_left)))
        self.status.setText("Stopping" if stopping else ", ".join(parts))
        self.cancel.setEnabled(not stopping)
        self._bar.setMaximum(0 if progress.fraction is None else 1000)
        self._bar.setValue(round(1000 * (progress.fraction or 0)))


class JobBar(QFrame):
    """Running jobs. It polls their progress, so a fast job cannot flood the event loop."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("jobs")
        self._backend = backend
        self.rows: dict[RunningJob, JobRow] = {}
        self._idle = label(f"{DISCLAIMER} Nothing leaves this computer.", "small")
        self._idle.setMinimumHeight(26)
        self._layout = column(self._idle, gap=4)
        self._layout.setContentsMargins(18, 3, 18, 3)
        self.setLayout(self._layout)
        self._timer = QTimer(self, interval=_REDRAW_MILLISECONDS)
        self._timer.timeout.connect(self._redraw)
        backend.jobs_changed.connect(self._match_jobs)

    def _match_jobs(self) -> None:
        for ended in self.rows.keys() - set(self._backend.jobs):
            gone = self.rows.pop(ended)
            gone.hide()
            gone.deleteLater()
        for running in self._backend.jobs:
            if running not in self.rows:
                self.rows[running] = JobRow(running)
                self._layout.addWidget(self.rows[running])
        self._idle.setVisible(not self.rows)
        if self.rows:
            self._timer.start()
        else:
            self._timer.stop()

    def _redraw(self) -> None:
        for each in self.rows.values():
            each.redraw()
