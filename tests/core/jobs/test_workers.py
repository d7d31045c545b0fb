import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from overread.domain.errors import Cancelled, InputError, InternalError, WorkerCrashed
from overread.jobs.job import Job
from overread.jobs.workers import Workers
from support.faulty_tasks import Misbehave
from support.shared import ROOT
from support.worker_tasks import Act


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
    with closing(Workers()) as pool:
        yield pool


def cancelling_job():
    job = Job(lambda progress: job.cancel())
    return job


def test_work_runs_in_another_process_that_is_kept_warm(workers):
    first = workers.ask(Act("print"), Job())
    assert first != os.getpid()
    assert workers.ask(Act("print"), Job()) == first


def test_a_task_that_yields_is_cancelled_by_message(workers):
    process = workers.ask(Act(""), Job())
    with pytest.raises(Cancelled):
        workers.ask(Act("count"), cancelling_job())
    assert workers.ask(Act(""), Job()) == process


def test_a_task_that_hangs_is_killed(workers):
    process = workers.ask(Act(""), Job())
    with pytest.raises(Cancelled):
        workers.ask(Act("hang"), cancelling_job())
    assert workers.ask(Act(""), Job()) != process


@pytest.mark.parametrize(
    ("what", "error", "message"),
    [
        ("crash", WorkerCrashed, "signal 9"),
        ("refuse", InputError, "^A clear message.$"),
        ("bug", InternalError, "KeyError"),
        ("announce_connection", InternalError, "does not use the network"),
    ],
)
def test_a_failure_reaches_the_caller_and_work_goes_on(workers, what, error, message):
    with pytest.raises(error, match=message):
        workers.ask(Act(what), Job())
    assert workers.ask(Act(""), Job()) > 0


@pytest.mark.parametrize(
    ("what", "message"),
    [("fill the disk", "no room to write.*Free some space"), ("fill the memory", "out of memory")],
)
def test_a_shortage_in_a_worker_is_not_called_an_internal_fault(workers, what, message):
    with pytest.raises(InputError, match=message):
        workers.ask(Misbehave(what), Job())


def test_a_worker_outlasts_the_thread_that_first_used_it(workers):
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(workers.ask, Misbehave(""), Job()).result()
    assert workers.ask(Misbehave(""), Job()) == first


def test_temporary_files_go_with_a_worker_that_dies(workers, tmp_path):
    with closing(Workers(tmp_path / "scratch")) as pool:
        folder = Path(pool.ask(Misbehave("litter"), Job()))
        assert folder.is_dir()
        with pytest.raises(WorkerCrashed):
            pool.ask(Misbehave("die"), Job())
        assert not folder.exists()
    assert not (tmp_path / "scratch").exists()


def test_a_worker_that_cannot_start_says_so(workers, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    with pytest.raises(WorkerCrashed, match="could not be started"):
        workers.ask(Misbehave(""), Job())


@pytest.mark.parametrize("what", ["sleep", "hold the interpreter"])
def test_a_busy_worker_does_not_outlive_its_parent(workers, what):
    if what == "hold the interpreter" and sys.platform != "linux":
        pytest.skip("Only Linux ends a process with its parent.")
    script = (
        "import os, time; from overread import Job; from overread.jobs.workers import Workers\n"
        "from support.faulty_tasks import Misbehave\n"
        "pool = Workers(); print(pool.ask(Misbehave(''), Job()), flush=True)\n"
        f"pool.ask(Misbehave('{what}'), Job(lambda progress: (time.sleep(0.2), os._exit(0))))"
    )
    worker = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    for _ in range(100):
        state = subprocess.run(["ps", "-o", "stat=", "-p", worker], capture_output=True).stdout
        if state.strip()[:1] in (b"", b"Z"):
            return
        time.sleep(0.1)
    pytest.fail("The worker is still running.")


def test_time_left_follows_the_pace_of_the_current_stage(monkeypatch):
    seen, clock = [], [100.0]
    monkeypatch.setattr("overread.jobs.job.time.monotonic", lambda: clock[0])
    job = Job(seen.append)
    for clock[0], message, fraction in [(100, "a", 0.0), (110, "a", 0.25), (111, "b", 0.1)]:
        job.report(message, fraction)
    assert [progress.seconds_left for progress in seen] == [None, 30, None]
