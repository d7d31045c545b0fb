"""What a running job has under way, written down so that it can be cleared up after a kill."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

from overread.store.locks import Locks

Kind = Literal["job", "draft", "new blob", "spare blob"]
"""If no record uses it, a new blob goes when its job fails, and a spare one when its job ends."""

_current: ContextVar[tuple[Locks, Path] | None] = ContextVar("job_notes", default=None)


@contextmanager
def taking_notes(locks: Locks, run: str) -> Iterator[Path]:
    """Gives the file in which this thread's notes go. It is made by the first of them."""
    path = locks.folder / f"{locks.copy}.{run}.notes"
    previous = _current.set((locks, path))
    try:
        yield path
    finally:
        _current.reset(previous)


def note(kind: Kind, *values: str) -> None:
    current = _current.get()
    if current is None or not current[0].entered:
        return
    locks, path = current
    # Each starts a new line, in case the one before it was cut short.
    lines = "".join(f"\n{json.dumps([kind, value])}" for value in values)
    # A full disk must not stop a backup to another one. At worst, a kill then leaves litter.
    with (
        suppress(OSError),
        locks.turn() if kind.endswith("blob") else nullcontext(),
        path.open("a", encoding="ascii") as stream,
    ):
        stream.write(lines)


def noted(path: Path, *kinds: Kind) -> list[str]:
    try:
        lines = path.read_bytes().splitlines()
    except FileNotFoundError:
        return []
    values = []
    for line in lines:
        with suppress(ValueError, TypeError):
            kind, value = json.loads(line)
            if kind in kinds and isinstance(value, str):
                values.append(value)
    return values
