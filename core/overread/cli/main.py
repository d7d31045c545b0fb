"""Running one command, and turning its outcome into output and an exit status."""

import io
import json
import os
import sys
import traceback
from collections.abc import Sequence
from typing import Any, Protocol

from overread.cli.parser import build_parser
from overread.cli.printing import lines
from overread.cli.progress import showing_progress
from overread.domain.errors import Cancelled, InputError
from overread.domain.signature import Verification
from overread.jobs.job import Job
from overread.operations.registry import COMMANDS
from overread.operations.session import Session, build_request

RAN, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


class Window(Protocol):
    """The desktop package lies above this one, so it hands itself in."""

    def unavailable(self) -> str | None: ...

    def open(self, session: Session, *, demo: bool) -> int: ...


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
        return _fail(f"Internal fault: {error} (OVERREAD_DEBUG=1 shows where.)", FAILED, as_json)


def _run(arguments: dict[str, Any], window: Window) -> int:
    command, as_json = arguments.pop("command", None), arguments.pop("json", False)
    workspace, assistant = arguments.pop("workspace", None), arguments.pop("assistant", None)
    yes = arguments.pop("yes", False)
    if command is None or (command == "demo" and not as_json and "no_window" not in arguments):
        if (reason := window.unavailable()) is None:
            with Session(workspace, assistant=assistant) as session:
                return window.open(session, demo=command == "demo")
        if command is None:
            raise InputError(f"{reason} `overread --help` lists the commands that need no window.")
        print(f"{reason} The demo runs without a window.", file=sys.stderr)

    operation = COMMANDS[command]
    request = build_request(operation, arguments)
    with Session(workspace, assistant=assistant) as session, showing_progress() as show:
        approved = yes or operation.asking_approves
        result = session.execute(operation, request, Job(show), approved=approved)
    print(json.dumps(result.model_dump(mode="json")) if as_json else "\n".join(lines(result)))
    return FAILED if isinstance(result, Verification) and not result.intact else RAN


def _fail(message: str, status: int, as_json: bool) -> int:
    print(f"overread: {message}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))
    return status
