"""Progress and cancellation of one running operation."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from overread.domain.conversation import Sentence, Step
from overread.domain.errors import Cancelled
from overread.domain.training import Curve

_SECONDS_BEFORE_ESTIMATING = 1.0


@dataclass(frozen=True)
class Progress:
    message: str
    fraction: float | None = None
    seconds_left: float | None = None
    """Of the stage that the message names."""
    is_notice: bool = False
    """Worth showing at once, and keeping."""
    curve: Curve | None = None
    """While a network trains, all of its curve so far."""
    reply: Step | Sentence | None = None
    """The next piece of the assistant's reply."""


class Job:
    """Pass one to an operation to follow it, or to cancel it from another thread."""

    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self._on_progress = on_progress
        self._cancelled = threading.Event()
        self._stage: tuple[str, float, float] | None = None

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def report(
        self, message: str, fraction: float | None = None, curve: Curve | None = None
    ) -> None:
        """Tell the user how far the job is. This is also where a cancelled job stops."""
        if self.cancelled:
            raise Cancelled
        if self._on_progress:
            left = self._seconds_left(message, fraction)
            self._on_progress(Progress(message, fraction, left, curve=curve))

    def announce(self, message: str) -> None:
        if self._on_progress:
            self._on_progress(Progress(message, is_notice=True))

    def reply(self, piece: Step | Sentence) -> None:
        if self._on_progress:
            message = piece.thought if isinstance(piece, Step) else "Answering"
            self._on_progress(Progress(message, reply=piece))

    def _seconds_left(self, message: str, fraction: float | None) -> float | None:
        if fraction is None:
            return None
        if self._stage is None or self._stage[0] != message or fraction < self._stage[2]:
            self._stage = (message, time.monotonic(), fraction)
        _, began, began_at = self._stage
        elapsed = time.monotonic() - began
        if elapsed < _SECONDS_BEFORE_ESTIMATING or fraction <= began_at:
            return None
        return elapsed * (1 - fraction) / (fraction - began_at)
