"""The one door to background work. Callbacks always run on the window's thread."""

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from overread.domain.conversation import Sentence, Step
from overread.domain.errors import Cancelled, Damaged, OverreadError
from overread.domain.palette import DARK
from overread.domain.training import Curve
from overread.jobs.job import Job, Progress
from overread.operations.listing import Contents, list_contents
from overread.operations.operation import Answer, Asked, Operation, Request
from overread.operations.session import Session

Value = TypeVar("Value")
Lane = Literal["jobs", "records", "pictures", "charts"]
OnError = Callable[[str], None]


@dataclass(eq=False)
class RunningJob:
    title: str
    job: Job = field(default_factory=Job)
    progress: Progress = field(default_factory=lambda: Progress("Waiting"))
    curve: Curve | None = None
    """The last that was reported, which the later stages do not repeat."""
    notices: tuple[str, ...] = ()
    replies: tuple[Step | Sentence, ...] = ()


class Backend(QObject):
    """Each lane is one thread, so a long job never holds up a picture or a chart."""

    contents_changed = Signal(object)
    palette_changed = Signal()
    jobs_changed = Signal()
    failed = Signal(str)
    noticed = Signal(str)
    """Something was put right unasked, such as what a killed job had left."""
    restored = Signal()
    announced = Signal()
    """A job has a new notice. It may have stored something since its last."""
    _finished = Signal(object)

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.contents: Contents | None = None
        self.palette = DARK
        self.jobs: list[RunningJob] = []
        self._lanes: dict[Lane, ThreadPoolExecutor] = {}
        self._newest: dict[Hashable, Job] = {}
        self._pending = 0
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.announced.connect(self.refresh, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return self._pending == 0

    def start(
        self,
        title: str,
        operation: Operation[Asked, Answer],
        request: Asked,
        on_done: Callable[[Answer], object] | None = None,
        on_error: OnError | None = None,
        on_end: Callable[[], object] | None = None,
        *,
        approved: bool = True,
    ) -> RunningJob:
        """A job that the user asked for. A button is also their approval; typed words are not."""

        def show(progress: Progress) -> None:
            running.progress, running.curve = progress, progress.curve or running.curve
            if progress.is_notice:
                running.notices += (progress.message,)
                self.announced.emit()
            if progress.reply:
                running.replies += (progress.reply,)

        def work() -> tuple[Answer, Contents | None]:
            running.job.report("Starting")
            answer = self.session.execute(operation, request, running.job, approved=approved)
            try:
                return answer, self.session.execute(list_contents, Request())
            except Damaged:
                if not operation.despite_damage:
                    raise
                return answer, None

        def done(outcome: tuple[Answer, Contents | None]) -> None:
            if outcome[1]:
                self._set_contents(outcome[1])
            if on_done:
                on_done(outcome[0])

        def end(succeeded: bool) -> None:
            self.jobs.remove(running)
            self.jobs_changed.emit()
            if not succeeded:
                # Its earlier steps may have been stored.
                self.refresh()
            if on_end:
                on_end()

        running = RunningJob(title, Job(show))
        self.jobs.append(running)
        self.jobs_changed.emit()
        self._submit("jobs", work, done, on_error or self.failed.emit, end)
        return running

    def fetch(
        self,
        key: Hashable,
        operation: Operation[Asked, Answer],
        request: Asked,
        on_done: Callable[[Answer], object],
        on_error: OnError | None = None,
        lane: Lane = "records",
    ) -> None:
        self.compute(
            key, lane, partial(self.session.execute, operation, request), on_done, on_error
        )

    def compute(
        self,
        key: Hashable,
        lane: Lane,
        work: Callable[[], Value],
        on_done: Callable[[Value], object],
        on_error: OnError | None = None,
    ) -> None:
        """Of the requests with one key, only the newest is answered.

        One that has begun is left to finish, since stopping it could kill a warm worker.
        """
        self.forget(key)
        job = self._newest[key] = Job()

        def unless_replaced() -> Value:
            job.report("")
            return work()

        self._submit(
            lane,
            unless_replaced,
            lambda value: job.cancelled or on_done(value),
            lambda message: job.cancelled or (on_error or self.failed.emit)(message),
        )

    def forget(self, key: Hashable) -> None:
        if older := self._newest.pop(key, None):
            older.cancel()

    def refresh(self) -> None:
        self.fetch("contents", list_contents, Request(), self._set_contents)

    def close(self) -> None:
        self._closed = True
        for job in (*self._newest.values(), *(running.job for running in self.jobs)):
            job.cancel()
        self.session.end_workers()
        for lane in self._lanes.values():
            lane.shutdown(cancel_futures=True)
        # Last, or another copy would take a job that is still ending for a killed one.
        self.session.close()

    def _set_contents(self, contents: Contents) -> None:
        self.forget("contents")
        if contents != self.contents:
            self.contents = contents
            self.contents_changed.emit(contents)

    def _submit(
        self,
        lane: Lane,
        work: Callable[[], Value],
        on_done: Callable[[Value], object],
        on_error: Callable[[str], object],
        on_end: Callable[[bool], None] = lambda succeeded: None,
    ) -> None:
        def run() -> None:
            try:
                self._finished.emit([partial(on_done, work()), partial(on_end, True)])
            except Cancelled:
                self._finished.emit([partial(on_end, False)])
            except Exception as error:
                message = str(error) if isinstance(error, OverreadError) else _fault(error)
                self._finished.emit([partial(on_error, message), partial(on_end, False)])

        if self._closed:
            return
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(1, f"overread-{lane}")
        self._pending += 1
        self._lanes[lane].submit(run)

    def _deliver(self, callbacks: list[Callable[[], object]]) -> None:
        if not self._closed:
            for callback in callbacks:
                callback()
            if notices := self.session.take_notices():
                self.noticed.emit(" ".join(notices))
        self._pending -= 1


def _fault(error: Exception) -> str:
    return (
        f"Internal fault: {error!r}. Try again. If it recurs, save a support bundle under "
        "Settings, and send it to whoever looks after Overread."
    )
