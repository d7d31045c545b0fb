"""How set-up talks: on standard error only, since standard output may be carrying --json."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

Command = Sequence[str | Path]


class SetupError(Exception):
    """Overread cannot run. The message names the cause and the remedy."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run_aloud(command: Command) -> bool:
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0


def output_of(command: Command) -> bytes | None:
    """What the command prints, or None if it fails or cannot start."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None
