"""Running one command, and turning its outcome into output and an exit status."""

import io
import json
import os
import re
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol, TextIO

from overread.cli.chat import chat, streamed
from overread.cli.parser import CHAT, build_parser
from overread.cli.progress import showing_progress
from overread.domain.errors import Cancelled, InputError, WorkerCrashed
from overread.domain.signature import Verification
from overread.domain.watching import Synced
from overread.jobs.job import Job
from overread.operations.building import build_request
from overread.operations.printing import lines
from overread.operations.registry import COMMANDS
from overread.operations.session import Session

RAN, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
# A file name or a header could otherwise give orders to the terminal.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Window(Protocol):
    """The desktop package lies above this one, so it hands itself in."""

    def unavailable(self) -> str | None: ...

    def open(self, session: Session, *, demo: bool) -> int: ...

    def refuse(self, message: str) -> None:
        """Says why there will be no window, to someone who may have no terminal."""


def main(argv: Sequence[str], window: Window) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows code page lacks many characters; that must not end a finished job.
            stream.reconfigure(errors="backslashreplace")
    as_json = "--json" in argv
    try:
        return _run(vars(build_parser().parse_args(argv)), window)
    except InputError as error:
        return _fail(str(error), BAD_INPUT, as_json)
    except (Cancelled, KeyboardInterrupt):
        return _fail("Cancelled.", INTERRUPTED, as_json)
    except BrokenPipeError:
        return FAILED
    except Exception as error:
        if os.environ.get("OVERREAD_DEBUG"):
            traceback.print_exc()
        if isinstance(error, WorkerCrashed):
            return _fail(str(error), FAILED, as_json)
        return _fail(f"Internal fault: {error} (OVERREAD_DEBUG=1 shows where.)", FAILED, as_json)


def _run(arguments: dict[str, Any], window: Window) -> int:
    command, as_json = arguments.pop("command", None), arguments.pop("json", False)
    workspace, assistant = arguments.pop("workspace", None), arguments.pop("assistant", None)
    yes = arguments.pop("yes", False)
    if command is None or (command == "demo" and not as_json and "no_window" not in arguments):
        if (reason := window.unavailable()) is None:
            return _open_window(window, workspace, assistant, demo=command == "demo")
        if command is None:
            raise InputError(f"{reason} `overread --help` lists the commands that need no window.")
        print(f"{reason} The demo runs without a window.", file=sys.stderr)

    if command == CHAT and as_json:
        raise InputError("A chat has no --json. Use `overread ask --json` for each turn.")
    if command in (CHAT, "ask") and not as_json:
        with Session(workspace, assistant=assistant) as session:
            (chat if command == CHAT else streamed)(session, arguments, yes, _answer)
        return RAN

    operation = COMMANDS[command]
    request = build_request(operation, arguments)
    with Session(workspace, assistant=assistant) as session, showing_progress() as show:
        approved = yes or operation.asking_approves
        result = session.execute(operation, request, Job(show), approved=approved)
    for notice in session.take_notices():
        _say(f"overread: {notice}", sys.stderr)
    _answer(json.dumps(result.model_dump(mode="json")) if as_json else "\n".join(lines(result)))
    if isinstance(result, Synced) and result.complaint:
        return _fail(result.complaint, BAD_INPUT, as_json=False)
    return FAILED if isinstance(result, Verification) and not result.intact else RAN


def _open_window(window: Window, workspace: str | None, assistant: str | None, demo: bool) -> int:
    try:
        with Session(workspace, assistant=assistant) as session:
            session.claim_window()
            return window.open(session, demo=demo)
    except InputError as error:
        window.refuse(str(error))
        raise


def _answer(text: str) -> None:
    try:
        print(_harmless(text), flush=True)
    except OSError as error:
        # Otherwise Python tries again as it exits, and prints a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(
            f"The job was done, but its output could not be written: {error.strerror}. "
            "Check the free space where it is sent."
        ) from error


def _fail(message: str, status: int, as_json: bool) -> int:
    _say(f"overread: {message}", sys.stderr)
    if as_json:
        _say(json.dumps({"error": message}), sys.stdout)
    return status


def _say(text: str, stream: TextIO) -> None:
    with suppress(OSError):
        print(_harmless(text), file=stream, flush=True)


def _harmless(text: str) -> str:
    return _CONTROL_CHARACTER.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
