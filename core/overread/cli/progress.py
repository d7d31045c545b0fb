"""Progress on standard error: a bar on a terminal, and occasional lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from overread.domain.wording import time_left
from overread.jobs.job import Progress

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def showing_progress() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield _LogLines()
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[left]}"),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1, left="")

        def show(step: Progress) -> None:
            if step.is_notice:
                bar.console.print(step.message, markup=False, highlight=False)
            else:
                done, left = min(step.fraction or 0, 0.999), time_left(step.seconds_left)
                bar.update(task, description=step.message, completed=done, left=left)

        yield show


class _LogLines:
    """Silent for the first seconds, so that a quick refusal is the only thing printed."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, step: Progress) -> None:
        if step.is_notice or time.monotonic() - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            share = "" if step.fraction is None else f"{step.fraction:.0%}"
            parts = (step.message, share, time_left(step.seconds_left))
            print(", ".join(filter(None, parts)), file=sys.stderr, flush=True)
