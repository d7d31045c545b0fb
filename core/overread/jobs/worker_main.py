"""The program that a worker process runs."""

import contextlib
import ctypes
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO

from overread.domain.errors import InputError, InternalError, OverreadError
from overread.domain.faults import shortage, trail
from overread.jobs.offline import forbid_network
from overread.jobs.order import Order
from overread.jobs.threads import share_the_processor
from overread_models.errors import ModelError

Inbox = queue.SimpleQueue[tuple[Order[Any], threading.Event]]
_PR_SET_PDEATHSIG = 1


def main() -> None:
    if sys.platform == "linux":
        # `_listen` cannot end a worker that is stuck in native code with the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if "--network" not in sys.argv:
        forbid_network()
    share_the_processor()
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Native libraries print; none of that may reach the pipe.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    inbox: Inbox = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
    while True:
        _serve(*inbox.get(), answers)


def _listen(orders: BinaryIO, inbox: Inbox) -> None:
    cancelled = threading.Event()
    try:
        while True:
            kind, order = pickle.load(orders)
            if kind == "cancel":
                cancelled.set()
            else:
                cancelled = threading.Event()
                inbox.put((order, cancelled))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        # The pipe has closed, so the parent is gone: do not outlive it.
        os._exit(1)


def _serve(order: Order[Any], cancelled: threading.Event, answers: BinaryIO) -> None:
    def send(kind: str, payload: object = None) -> None:
        answers.write(pickle.dumps((kind, payload)))
        answers.flush()

    try:
        module, function = order.task.split(":")
        task = getattr(importlib.import_module(module), function)
        with contextlib.closing(task(order)) as items:
            for item in items:
                if cancelled.is_set():
                    break
                send("item", item)
    except Exception as error:
        fault = _fit_to_send(error)
        fault.worker_trail = trail(error)
        send("failed", fault)
    else:
        send("done")


def _fit_to_send(error: Exception) -> OverreadError:
    if isinstance(error, ModelError):
        return InputError(str(error))
    if isinstance(error, OverreadError):
        return error
    if explained := shortage(error):
        return explained
    fault = InternalError(f"{type(error).__name__}: {error}")
    fault.add_note("".join(traceback.format_exception(error)))
    return fault


if __name__ == "__main__":
    main()
