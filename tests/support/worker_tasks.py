"""Tasks that misbehave, for real workers to run."""

import os
import signal
import socket
import time
from dataclasses import dataclass

from overread.domain.errors import InputError
from overread.jobs.image_orders import IndexFiles, ScoreImages
from overread.jobs.job import Progress
from overread.jobs.order import Order
from overread.tasks.images import index_files


@dataclass(frozen=True)
class Act(Order):
    task = "support.worker_tasks:act"
    what: str


class IndexWithFatalFile(IndexFiles):
    task = "support.worker_tasks:index_with_fatal_file"


class ScoreWithFatalFile(ScoreImages):
    task = "support.worker_tasks:score_with_fatal_file"


def act(order):
    match order.what:
        case "print":
            os.write(1, b"noise from a native library")
        case "count":
            for step in range(10_000):
                time.sleep(0.01)
                yield Progress("Counting", step / 10_000)
        case "hang":
            yield Progress("Hanging")
            time.sleep(600)
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "refuse":
            raise InputError("A clear message.")
        case "bug":
            raise KeyError("oops")
        case "announce_connection":
            # Only the audit event that a connection raises: no packet is sent.
            with socket.socket() as unconnected:
                os.sys.audit("socket.connect", unconnected, ("host.invalid", 443))
    yield os.getpid()


def score_with_fatal_file(order):
    from overread.tasks.scoring import score_images

    if any("fatal" in source.parts[0].file for source, _ in order.wanted):
        os.kill(os.getpid(), signal.SIGKILL)
    yield from score_images(order)


def index_with_fatal_file(order):
    for file in order.files:
        if "fatal" in file:
            os.kill(os.getpid(), signal.SIGKILL)
        yield from index_files(IndexFiles(order.folder, (file,)))
