"""The program that a worker process runs."""

import contextlib
import importlib
import os
import pickle
import queue
import sys
import threading
import traceback
from typing import Any, BinaryIO

from overread.domain.errors import InputError, InternalError, OverreadError
from overread.jobs.offline import forbid_network
from overread.jobs.order import Order
from overread.jobs.threads import share_the_processor
from overread_models.errors import ModelError

Inbox = queue.SimpleQueue[tuple[Order[Any], threading.Event]]


def main() -> None:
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
    except Exception:
        traceback.print_exc()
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
                send("item", item)
                if cancelled.is_set():
                    break
    except ModelError as error:
        send("failed", InputError(str(error)))
    except OverreadError as error:
        send("failed", error)
    except Exception as error:
        fault = InternalError(f"{type(error).__name__}: {error}")
        fault.add_note(traceback.format_exc())
        send("failed", fault)
    else:
        send("done")


if __name__ == "__main__":
    main()
