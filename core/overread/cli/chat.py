"""Talking with the assistant in a terminal: its reply is printed as it is made."""

import sys
from collections.abc import Callable
from typing import Any

from overread.cli.progress import showing_progress
from overread.domain.conversation import Step, Turn
from overread.domain.errors import Cancelled, InputError
from overread.jobs.job import Job, Progress
from overread.operations.assisting.loop import ask
from overread.operations.building import build_request
from overread.operations.session import Session

Write = Callable[[str], None]
_GREETING = "Ask in your own words. Ctrl-C stops a job, and “quit” or Ctrl-D leaves."


def streamed(session: Session, arguments: dict[str, Any], yes: bool, write: Write) -> Turn:
    begun: list[str] = []
    with showing_progress() as show:

        def follow(progress: Progress) -> None:
            if (piece := progress.reply) is None:
                show(progress)
            elif not isinstance(piece, Step):
                write(piece.text)
            else:
                if begun[-1:] != [piece.title]:
                    write(piece.title)
                begun.append(piece.title)
                for picture in piece.pictures:
                    write(f"    {picture}")

        turn = session.execute(ask, build_request(ask, arguments), Job(follow), approved=yes)
    for line in turn.closing_lines():
        write(line)
    return turn


def chat(session: Session, arguments: dict[str, Any], yes: bool, write: Write) -> None:
    is_typed = sys.stdin.isatty()
    write(_GREETING)
    while True:
        try:
            text = input("\n> " if is_typed else "").strip()
        except EOFError:
            return
        if text.lower() in ("quit", "exit"):
            return
        try:
            if text:
                streamed(session, arguments | {"text": text}, yes, write)
                arguments.pop("new", None)
        except (Cancelled, KeyboardInterrupt):
            continue
        except InputError as error:
            write(str(error))
