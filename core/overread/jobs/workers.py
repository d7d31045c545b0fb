"""The parent's side of the worker processes."""

import contextlib
import os
import pickle
import queue
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from overread.domain.errors import Cancelled, InternalError, WorkerCrashed
from overread.jobs.installation import worker_command
from overread.jobs.job import Job, Progress
from overread.jobs.order import Item, Order

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0

Message = tuple[str, Any]


class _Worker:
    """A plain subprocess: multiprocessing's spawn would import the user's script again."""

    def __init__(self, scratch: Path | None, *, network: bool) -> None:
        self._scratch = _own_folder(scratch) if scratch else None
        self.inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        started: Future[subprocess.Popen[bytes]] = Future()
        self._reader = threading.Thread(
            target=self._start_and_read,
            args=(network, started),
            name="overread-worker",
            daemon=True,
        )
        self._reader.start()
        try:
            self._process = started.result()
        except OSError as error:
            self._reader.join()
            raise WorkerCrashed(
                f"A worker process could not be started: {error.strerror}. Close other programs "
                "and try again."
            ) from error

    @property
    def usable(self) -> bool:
        # The system clears old temporary folders, even under a window that is still open.
        return self._process.poll() is None and (not self._scratch or self._scratch.is_dir())

    def send(self, kind: str, payload: object = None) -> None:
        assert self._process.stdin
        # A dead worker is reported through the inbox.
        with contextlib.suppress(OSError, ValueError):
            pickle.dump((kind, payload), self._process.stdin)
            self._process.stdin.flush()

    def death(self, order: Order[Any]) -> WorkerCrashed:
        self._process.kill()
        status = self._process.wait()
        cause = f"signal {-status}" if status < 0 else f"status {status}"
        crash = WorkerCrashed(
            f"A worker process stopped unexpectedly ({cause}). The computer may be short of "
            "memory. Nothing stored was harmed; run the job again."
        )
        crash.worker_trail = (cause.replace(" ", ":"), order.task)
        return crash

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reader.join()
        for stream in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                assert stream
                stream.close()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _start_and_read(self, network: bool, started: "Future[subprocess.Popen[bytes]]") -> None:
        # Linux ends the worker with the thread that started it, and this one lasts as long.
        try:
            process = _start(network, self._scratch)
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(process)
        assert process.stdout
        try:
            while True:
                self.inbox.put(pickle.load(process.stdout))
        except Exception:
            self.inbox.put(("died", None))


def _own_folder(scratch: Path) -> Path | None:
    try:
        scratch.mkdir(mode=0o700, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=scratch))
    except OSError:
        # Most tasks need none, and one that does will say that the disk is full.
        return None


def _start(network: bool, scratch: Path | None) -> "subprocess.Popen[bytes]":
    command = worker_command()
    return subprocess.Popen(
        [*command, "--network"] if network else command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Libraries quote headers and paths there, so it is never kept.
        stderr=None if os.environ.get("OVERREAD_DEBUG") else subprocess.DEVNULL,
        # A temporary copy of an image must not outlast a worker that it has crashed.
        env=os.environ | {"TMPDIR": str(scratch)} if scratch else None,
        # Ctrl-C is the parent's to handle.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


class Workers:
    """Runs orders in worker processes, which are kept warm between orders. Thread-safe."""

    def __init__(self, scratch: Path | None = None) -> None:
        self._scratch = scratch
        self._idle: dict[str, list[_Worker]] = {}
        self._all: set[_Worker] = set()
        self._lock = threading.Lock()

    def stream(self, order: Order[Item], job: Job) -> Iterator[Item]:
        worker = self._take(order)
        settled = False
        try:
            worker.send("order", order)
            while not job.cancelled:
                try:
                    kind, payload = worker.inbox.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                if kind == "died":
                    raise worker.death(order)
                if kind in ("done", "failed"):
                    settled = True
                    if kind == "failed":
                        raise payload
                    return
                if not isinstance(payload, Progress):
                    yield payload
                elif not job.cancelled:
                    job.report(payload.message, payload.fraction, payload.curve)
            settled = _ask_to_stop(worker)
            raise Cancelled
        finally:
            self._give_back(worker, order.pool, reusable=settled and not order.own_process)

    def ask(self, order: Order[Item], job: Job) -> Item:
        """The answer to an order that has exactly one."""
        items = list(self.stream(order, job))
        if len(items) != 1:
            raise InternalError(f"{order.task} gave {len(items)} answers instead of one.")
        return items[0]

    def close(self) -> None:
        with self._lock:
            workers, self._all, self._idle = self._all, set(), {}
        for worker in workers:
            worker.end()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _take(self, order: Order[Any]) -> _Worker:
        with self._lock:
            while self._idle.get(order.pool) and not order.own_process:
                worker = self._idle[order.pool].pop()
                if worker.usable:
                    return worker
                self._all.discard(worker)
                worker.end()
            worker = _Worker(self._scratch, network=order.uses_network)
            self._all.add(worker)
            return worker

    def _give_back(self, worker: _Worker, pool: str, *, reusable: bool) -> None:
        with self._lock:
            if reusable and worker in self._all:
                self._idle.setdefault(pool, []).append(worker)
                return
            self._all.discard(worker)
        worker.end()


def _ask_to_stop(worker: _Worker) -> bool:
    """Whether the worker stopped by itself in time; if not, the caller kills it."""
    worker.send("cancel")
    deadline = time.monotonic() + _GRACE_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        with contextlib.suppress(queue.Empty):
            kind, _ = worker.inbox.get(timeout=left)
            if kind != "item":
                return kind != "died"
    return False
