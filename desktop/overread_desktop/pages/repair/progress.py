"""The job that is running, and those that were stopped and can go on."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from overread.domain.errors import InputError
from overread.domain.wording import local_time
from overread.operations.building import build_request
from overread.operations.learning.resuming import (
    DiscardUnfinished,
    ListUnfinished,
    Unfinished,
    UnfinishedJob,
    discard_unfinished,
    list_unfinished,
)
from overread.operations.registry import COMMANDS
from overread_desktop.backend import Backend
from overread_desktop.pages.repair.live_view import LiveView
from overread_desktop.pages.repair.wording import for_window
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    confirm,
    empty_page,
    holder,
    label,
    row,
    scrolling,
    set_content,
)

_KINDS = {"repair": "Repair", "train": "Training"}


class ProgressStep(QWidget):
    changed = Signal()
    """A job began or ended, or the list of stopped ones changed."""
    finished = Signal(object)
    """With what the operation answered."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.stopped: tuple[UnfinishedJob, ...] = ()
        self.live, self.notice, self._list = LiveView(backend), Banner(), scrolling()
        self.setLayout(column(self.notice, (self.live, 1), (self._list, 1), gap=10))
        self.live.follow(None)
        self._show_stopped()

    @property
    def is_busy(self) -> bool:
        return self.live.running is not None

    def run(self, name: str, arguments: dict[str, Any], on_error: Callable[[str], None]) -> None:
        def refused(message: str) -> None:
            on_error(for_window(message))

        operation = COMMANDS[name]
        try:
            request = build_request(operation, arguments)
        except InputError as error:
            refused(str(error))
            return

        def end() -> None:
            self.live.follow(None)
            self._list.show()
            self.look()
            self.changed.emit()
            if answers:
                self.finished.emit(answers[0])
            elif running.job.cancelled:
                detail = "No tool was changed. Resume it below if it is listed, or start it again."
                self.notice.say("inconclusive", "Stopped", detail)

        answers: list[object] = []
        running = self._backend.start(
            _KINDS[name], operation, request, answers.append, refused, end
        )
        self.notice.hide()
        self._list.hide()
        self.live.follow(running, _title(name, arguments))
        self.changed.emit()

    def look(self) -> None:
        self._backend.fetch(
            self, list_unfinished, ListUnfinished(), self._offer, self.notice.complain
        )

    def _offer(self, unfinished: Unfinished) -> None:
        if not self.is_busy and unfinished.jobs != self.stopped:
            self.stopped = unfinished.jobs
            self._show_stopped()
            self.changed.emit()

    def _show_stopped(self) -> None:
        content: QWidget
        if self.stopped:
            content = holder(column(*map(self._entry, self.stopped), STRETCH, gap=10))
        else:
            content = empty_page(
                "Nothing is running",
                "A repair or a training shows its curves here. One that was cancelled, or cut off "
                "when the computer shut down, waits here to be resumed.",
            )
        set_content(self._list, content)

    def _entry(self, job: UnfinishedJob) -> QWidget:
        state = (
            "It is running in another program."
            if job.running
            else "It goes on from where it was last saved, with the same choices."
        )
        texts = column(
            label(f"Unfinished: {_title(job.operation, job.request)}", "strong"),
            label(f"Started {local_time(job.when)}. {state}", "muted"),
            gap=1,
        )
        again = partial(self.run, job.operation, job.request, self.notice.complain)
        buttons = button("Resume", again, "primary"), button("Discard", partial(self._discard, job))
        for each in buttons:
            each.setEnabled(not job.running)
        return card(row((texts, 1), *buttons))

    def _discard(self, job: UnfinishedJob) -> None:
        def discard() -> None:
            self.notice.hide()
            request, complain = DiscardUnfinished(id=job.id), self.notice.complain
            self._backend.start(
                "Discarding", discard_unfinished, request, None, complain, self.look
            )

        question = (
            f"Discard the unfinished '{job.name}'? It would have to start from the beginning."
        )
        confirm(self, question, "Discard", discard)


def _title(operation: str, arguments: dict[str, Any]) -> str:
    if operation == "train":
        return f"Training {arguments['name']}"
    return f"Repair of {arguments.get('model') or arguments['tool']}, as {arguments['name']}"
