import os
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from overread.domain.errors import InputError
from overread.jobs.job import Job
from overread.jobs.workers import Workers
from overread.operations.building import build_request
from overread.operations.operation import Answer, Asked, Engine, Operation
from overread.operations.registry import COMMANDS
from overread.store.files import scratch_folder
from overread.store.workspace import Workspace, default_folder


class Session:
    """An open workspace and its workers. Close it, or use it in a `with` block."""

    def __init__(
        self, workspace: str | Path | None = None, *, assistant: str | Path | None = None
    ) -> None:
        chosen = str(assistant or os.environ.get("OVERREAD_ASSISTANT", "")) or None
        opened = Workspace(Path(workspace or default_folder()))
        workers = Workers(scratch_folder(opened.locks.copy))
        self._engine = Engine(opened, workers, chosen, COMMANDS)

    @property
    def workspace(self) -> Path:
        return self._engine.workspace.folder

    def run(
        self, command: str, /, *, yes: bool = False, job: Job | None = None, **arguments: Any
    ) -> dict[str, Any]:
        """Runs a command with its arguments by keyword, and returns what `--json` would print."""
        if command not in COMMANDS:
            raise InputError(f"There is no command '{command}'. Choose from {', '.join(COMMANDS)}.")
        operation = COMMANDS[command]
        request = build_request(operation, arguments)
        answer = self.execute(operation, request, job, approved=yes or operation.asking_approves)
        return dict(answer.model_dump(mode="json"))

    def execute(
        self,
        operation: Operation[Asked, Answer],
        request: Asked,
        job: Job | None = None,
        *,
        approved: bool = False,
    ) -> Answer:
        """The typed form of `run`, for Overread's own front ends. Not public."""
        return self._engine.execute(operation, request, job or Job(), approved=approved)

    def claim_window(self) -> None:
        """Refuses if the workspace already has a window. Not public."""
        # Two windows on a read-only workspace cannot get in each other's way.
        if self._engine.workspace.locks.entered:
            self._engine.workspace.locks.claim_window()

    def take_notices(self) -> list[str]:
        """What has been put right unasked since the last call. Not public."""
        notices = self._engine.workspace.notices
        return [notices.popleft() for _ in range(len(notices))]

    def end_workers(self) -> None:
        """So that jobs in other threads end soon, and can be waited for. Not public."""
        self._engine.workers.close()

    def close(self) -> None:
        self.end_workers()
        self._engine.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()
