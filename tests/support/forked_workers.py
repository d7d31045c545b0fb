"""Workers forked from one process that has imported the libraries, which takes each one seconds.

Each is still a process of its own, running the real `worker_main`. A test that changes PYTHONPATH
gets workers started the real way, as does every program that a test launches.
"""

import gc
import importlib
import os
import pickle
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

_IMPORTED_ON_DEMAND = (
    "timm",
    "monai.networks.nets",
    "onnxruntime",
    "torch.onnx._internal.torchscript_exporter.utils",
    "SimpleITK",
    "matplotlib.backends.backend_pdf",
    "pyhanko.sign.validation",
    "scipy.optimize",
    "scipy.signal",
)
_LONGEST_REQUEST = 1 << 17


class Forker:
    """`start` stands in for the function that it is given, which starts a worker afresh."""

    def __init__(self, start_afresh):
        self._start_afresh = start_afresh
        self._settings = _read_at_start()
        self._lock = threading.Lock()
        self._server = self._line = None

    def start(self, network, scratch):
        if network or _read_at_start() != self._settings:
            return self._start_afresh(network, scratch)
        environment = dict(os.environ) | ({"TMPDIR": str(scratch)} if scratch else {})
        their_orders, orders = os.pipe()
        answers, their_answers = os.pipe()
        fate, their_fate = os.pipe()
        theirs = [their_orders, their_answers, their_fate]
        with self._lock:
            if self._server is None:
                self._launch()
            socket.send_fds(self._line, [pickle.dumps((Path.cwd(), environment))], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        return _Forked(orders, answers, fate)

    def close(self):
        if self._server:
            self._line.close()
            self._server.wait()

    def _launch(self):
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )


def _read_at_start():
    return sys.executable, *map(os.environ.get, ("PYTHONPATH", "OMP_NUM_THREADS", "OVERREAD_DEBUG"))


class _Forked:
    """As much of `Popen` as `Workers` uses."""

    def __init__(self, orders, answers, fate):
        self.stdin, self.stdout = os.fdopen(orders, "wb"), os.fdopen(answers, "rb")
        self._fate, self._status, self._lock = fate, None, threading.Lock()
        self.pid = _hear(fate)

    def poll(self):
        with self._lock:
            if self._status is None:
                watch = select.poll()
                watch.register(self._fate, select.POLLIN)
                if not watch.poll(0):
                    return None
        return self.wait()

    def wait(self):
        with self._lock:
            if self._status is None:
                self._status = _hear(self._fate)
                os.close(self._fate)
            return self._status

    def kill(self):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def _tell(pipe, number):
    os.write(pipe, number.to_bytes(4, signed=True))


def _hear(pipe):
    if not (said := os.read(pipe, 4)):
        raise RuntimeError("The process that forks workers has died.")
    return int.from_bytes(said, signed=True)


def _serve():
    gc.disable()
    from overread import tasks
    from overread.jobs import worker_main

    own = [each.name for each in pkgutil.iter_modules(tasks.__path__, "overread.tasks.")]
    for name in (*own, *_IMPORTED_ON_DEMAND):
        # The worker that needs it will meet the same fault, and report it.
        with suppress(Exception):
            importlib.import_module(name)
    gc.freeze()
    gc.enable()
    line = socket.socket(fileno=0)
    while True:
        request, pipes, *_ = socket.recv_fds(line, _LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        if not os.fork():
            try:
                _keep(worker_main.main, *pickle.loads(request), *pipes)
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _keep(work, folder, environment, orders, answers, fate):
    """Only a parent can learn how a process ended, so one stays with each worker."""
    if worker := os.fork():
        os.close(orders)
        os.close(answers)
        _tell(fate, worker)
        _tell(fate, os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))
        return
    os.dup2(orders, 0)
    os.dup2(answers, 1)
    for pipe in (orders, answers, fate):
        os.close(pipe)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    work()


if __name__ == "__main__":
    _serve()
