"""Tasks that meet faults of the computer, or that quote patients as libraries do."""

import ctypes
import errno
import os
import signal
import sys
import tempfile
import time
from dataclasses import dataclass

from overread.jobs.job import Progress
from overread.jobs.order import Order


@dataclass(frozen=True)
class Misbehave(Order):
    task = "support.faulty_tasks:misbehave"
    what: str
    quoting: str = ""


def misbehave(order):
    print(order.quoting, file=sys.stderr, flush=True)
    match order.what:
        case "fill the disk":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), order.quoting)
        case "fill the memory":
            raise MemoryError(order.quoting)
        case "raise":
            raise KeyError(order.quoting)
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case "litter":
            yield tempfile.mkdtemp()
            return
        case "sleep":
            yield Progress("Sleeping")
            time.sleep(120)
        case "hold the interpreter":
            yield Progress("Decoding")
            ctypes.PyDLL(None).sleep(120)
    yield os.getpid()
