"""What an operation is, and the one door through which it runs."""

import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Generic, TypeVar, get_type_hints

from overread.domain.errors import (
    ApprovalRequired,
    Cancelled,
    InputError,
    OverreadError,
    WorkerCrashed,
)
from overread.domain.faults import shortage
from overread.domain.record import Record
from overread.domain.runs import Interruption, Run, now
from overread.jobs.job import Job, Progress
from overread.jobs.workers import Workers
from overread.store.history import subjects_of
from overread.store.job_notes import note
from overread.store.soundness import check_sound
from overread.store.workspace import Workspace
from overread_models.errors import ModelError

_POLL_SECONDS = 0.2
# The window asks for many small things, which would crowd the log.
_SECONDS_WORTH_LOGGING = 1.0


class Request(Record):
    def needs_approval(self) -> str | None:
        """What a person must approve, such as "signing the report"."""
        return None


Asked = TypeVar("Asked", bound=Request)
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Operation(Generic[Asked, Answer]):
    name: str
    description: str
    request_type: type[Asked]
    function: Callable[["Context", Asked], Answer]
    recorded: bool
    asking_approves: bool
    """A person who asks for this by name has thereby approved it."""
    despite_damage: bool
    """It runs even when the workspace's database cannot be opened."""
    in_history: bool = False
    """It is stored as no run, but the history still says who did it."""


def operation(
    name: str,
    *,
    recorded: bool = False,
    asking_approves: bool = False,
    despite_damage: bool = False,
    in_history: bool = False,
) -> Callable[[Callable[["Context", Asked], Answer]], Operation[Asked, Answer]]:
    """Makes an operation of a function, whose docstring becomes its description."""

    def make(function: Callable[[Context, Asked], Answer]) -> Operation[Asked, Answer]:
        request_type = get_type_hints(function)["request"]
        description = function.__doc__ or ""
        traits = (recorded, asking_approves, despite_damage, in_history)
        return Operation(name, description, request_type, function, *traits)

    return make


@dataclass(frozen=True)
class Engine:
    workspace: Workspace
    workers: Workers
    assistant: str | None
    """A GGUF file or "none", in place of the installed language model."""
    commands: Mapping[str, Operation[Any, Any]] = field(default_factory=dict)
    """For the assistant, which is itself one of them."""

    def execute(
        self, operation: Operation[Asked, Answer], request: Asked, job: Job, *, approved: bool
    ) -> Answer:
        """The door: checks approval, runs the operation and records the run."""
        if (action := request.needs_approval()) and not approved:
            raise ApprovalRequired(f"Your approval is needed for {action}. Add --yes to give it.")
        context = Context(self, operation, request, job, approved)
        with (
            self._logged(context),
            self.workspace.job(context.run_id),
            _telling_what_is_kept(context),
            self._explained(),
        ):
            self._begin(context)
            answer = operation.function(context, request)
            self._end(context, answer)
        return answer

    def _end(self, context: "Context", answer: object) -> None:
        operation = context.operation
        try:
            if operation.recorded and isinstance(answer, Record):
                context.record(answer)
            elif operation.in_history:
                self.workspace.require_writable()
                self.workspace.history.add(operation.name, subjects_of(dict(context.request)))
        except InputError as error:
            missing = f"'{operation.name}' was done, but is missing from the history. {error}"
            if operation.recorded:
                raise InputError(missing) from error
            # A backup is most wanted when the workspace's disk is full or read-only.
            self.workspace.notices.append(missing)

    def _begin(self, context: "Context") -> None:
        operation, run = context.operation, context.run_id
        if not operation.despite_damage:
            self.workspace.require_readable()
        if operation.recorded:
            self.workspace.require_writable()
            job = Interruption(run=run, operation=operation.name, started_at=context.started_at)
            note("job", job.model_dump_json())
            self.workspace.log.write("started", operation.name, run)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Gives a plain message to the faults that are not the program's own."""
        try:
            yield
        except ModelError as error:
            raise InputError(str(error)) from error
        except OverreadError:
            raise
        except Exception as error:
            if explained := shortage(error):
                raise explained from error
            # A damaged record can show itself as any kind of exception.
            check_sound(self.workspace.database)
            raise

    @contextmanager
    def _logged(self, context: "Context") -> Iterator[None]:
        log, began = self.workspace.log, time.monotonic()
        job = (context.operation.name, context.run_id)
        try:
            yield
        except (Cancelled, KeyboardInterrupt):
            log.write("cancelled", *job, time.monotonic() - began)
            raise
        except Exception as error:
            log.write("failed", *job, time.monotonic() - began, error)
            raise
        seconds = time.monotonic() - began
        if context.operation.recorded or seconds >= _SECONDS_WORTH_LOGGING:
            log.write("finished", *job, seconds)


@contextmanager
def _telling_what_is_kept(context: "Context") -> Iterator[None]:
    try:
        yield
    except (InputError, WorkerCrashed) as error:
        if not context.is_recorded:
            raise
        kept = f"The {context.operation.name} itself is stored, as run {context.run_id}."
        raise type(error)(f"{error} {kept}") from error


@dataclass
class Context:
    """One run of one operation."""

    engine: Engine
    operation: Operation[Any, Any]
    request: Request
    job: Job
    approved: bool
    run_id: str = field(default_factory=lambda: f"{date.today():%Y%m%d}-{secrets.token_hex(3)}")
    started_at: str = field(default_factory=now)
    is_recorded: bool = False

    @property
    def workspace(self) -> Workspace:
        return self.engine.workspace

    @property
    def workers(self) -> Workers:
        return self.engine.workers

    def run(self, operation: Operation[Asked, Answer], request: Asked) -> Answer:
        """Another operation as a step of this one, under the same approval."""
        return self.engine.execute(operation, request, self.job, approved=self.approved)

    @contextmanager
    def alongside(
        self, operation: Operation[Asked, Answer], request: Asked
    ) -> Iterator[Callable[[], Answer]]:
        """Starts a step in the background, and gives a function that waits for its answer."""
        latest = deque([Progress("Waiting")], maxlen=1)
        job = Job(latest.append)

        def answer() -> Answer:
            while not wait([future], timeout=_POLL_SECONDS).done:
                self.job.report(latest[0].message, latest[0].fraction)
            return future.result()

        with ThreadPoolExecutor(1, "overread-step") as thread:
            future = thread.submit(
                self.engine.execute, operation, request, job, approved=self.approved
            )
            try:
                yield answer
            finally:
                job.cancel()

    def record(self, result: Record) -> None:
        """The door does this. Do it earlier if a later step must find the run, or may fail."""
        if not self.is_recorded:
            run = Run(
                id=self.run_id,
                operation=self.operation.name,
                started_at=self.started_at,
                finished_at=now(),
            )
            self.workspace.runs.add(run, self.request.model_dump_json(), result.model_dump_json())
            self.is_recorded = True
