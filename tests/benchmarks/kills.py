"""Kills the real command, or its workers, during import, audit and signing. Not for Windows.

python tests/benchmarks/kills.py [KILLS] [SEED]

Moments drawn evenly over a command's time would nearly all fall in the loading of libraries. So a
kill comes at a random time within a randomly chosen stage, or as a randomly chosen write begins.
"""

import hashlib
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

from overread import Session
from overread.report.verification import verify_pdf

PHASES = ("import", "audit", "signing")
AIMS = ("program, in a stage", "program, in a write", "workers, in a stage")
# The command as installed, except that it prints every step of its progress.
LAUNCH = """
import overread.cli.progress, overread_desktop.launch
overread.cli.progress._SECONDS_BETWEEN_LINES = 0
raise SystemExit(overread_desktop.launch.main())
"""
SHIFTS = ["gaussian_noise=0.05,0.2", "jpeg=40"]
TABLES = ("tools", "model_versions", "datasets", "cases", "runs", "reports")


class Command:
    def __init__(self, arguments):
        self._out = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `end`
        self.process = subprocess.Popen(
            [sys.executable, "-c", LAUNCH, *map(str, arguments), "--json", "--assistant=none"],
            stdout=self._out,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.stage = "Starting up"
        self.began = {self.stage: time.monotonic()}
        self.said = []
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    @property
    def running(self):
        return self.process.poll() is None

    def workers(self):
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return list(map(int, found.stdout.split()))

    def end(self):
        status = self.process.wait()
        self._reader.join()
        self.process.stderr.close()
        with self._out:
            self._out.seek(0)
            return status, self._out.read()

    def _read(self):
        for line in self.process.stderr:
            self.said.append(line)
            if not line.startswith("overread:"):
                self.stage = line.split(",")[0].strip()
                self.began.setdefault(self.stage, time.monotonic())


class Trial:
    def __init__(self, site, folder, seed):
        self.site, self.chance = site, random.Random(seed)
        self.workspace, self.out = folder / "workspace", folder / "out"
        self.cache = self.workspace / "cache"
        self.out.mkdir()
        self.landed, self.left, self.endings = Counter(), Counter(), Counter()
        self.rows, self.stages, self.writes, self.imports = set(), {}, {}, 0
        self.audit = None
        with Session(self.workspace) as session:
            session.run("model add", file=site.weights, name="m")
        for phase in PHASES:
            self._rehearse(phase)

    def kill(self, phase, aim):
        """Tries until a kill lands on a running process, and checks the workspace each time."""
        while not self._attempt(phase, aim):
            self.endings["finished before the kill, and not counted"] += 1

    def finish(self):
        """The work goes on from whatever the kills have left in the cache."""
        command = Command(self._arguments("audit", keep_cache=True))
        self._check_answer("audit", *command.end(), command)
        self._check_workspace()

    def _arguments(self, phase, keep_cache=False):
        if phase == "import":
            self.imports += 1
            site = self.site
            words = ["data", "add", site.folder, f"--name=d{self.imports}", "--labels", site.table]
        elif phase == "audit":
            if not keep_cache:
                shutil.rmtree(self.cache, ignore_errors=True)
            words = ["audit", "--model=m", "--data=d1", *(f"--shift={at}" for at in SHIFTS)]
        else:
            if self.chance.random() < 0.3:
                shutil.rmtree(self.workspace / "keys", ignore_errors=True)
            words = ["report", self.audit["run"], "--no-images", "--out", self.out / "audit.pdf"]
        return [*words, "--workspace", self.workspace]

    def _rehearse(self, phase):
        command, writes = Command(self._arguments(phase)), set()
        while command.running:
            writes |= self._being_written()
            time.sleep(0.0005)
        times = [*command.began.values(), time.monotonic()]
        self.stages[phase] = {at: times[n + 1] - times[n] for n, at in enumerate(command.began)}
        self.writes[phase] = sorted(writes | {"database"})
        self._check_answer(phase, *command.end(), command)
        self._check_workspace()

    def _being_written(self):
        places = {
            "database": (self.workspace, "-journal"),
            "score cache": (self.cache, "-journal"),
            "blob": (self.workspace / "blobs", ".part"),
            "report": (self.out, ".part"),
            "key": (self.workspace / "keys", ".draft-"),
        }
        found = set()
        for what, (folder, mark) in places.items():
            with suppress(FileNotFoundError):
                if any(mark in name for name in os.listdir(folder)):  # noqa: PTH208 - quicker
                    found.add(what)
        return found

    def _wait_for_a_moment(self, command, phase, aim):
        if aim.endswith("write"):
            wanted = self.chance.choice(self.writes[phase])
            # The first write to the database, or the one after it.
            passes = self.chance.randrange(2) if wanted == "database" and phase != "audit" else 0
            was_writing = wanted in self._being_written()
            while command.running:
                writing = wanted in self._being_written()
                if writing and not was_writing and (passes := passes - 1) < 0:
                    return
                was_writing = writing
                time.sleep(0.0002)
        else:
            stages = list(self.stages[phase].items())
            stage, seconds = self.chance.choice(stages[aim.startswith("workers") :])
            while command.running and stage not in command.began:
                time.sleep(0.001)
            with suppress(subprocess.TimeoutExpired):
                command.process.wait(self.chance.uniform(0, seconds))

    def _attempt(self, phase, aim):
        command = Command(self._arguments(phase))
        self._wait_for_a_moment(command, phase, aim)
        # Frozen first, so that looking up its workers does not move the moment.
        command.process.send_signal(signal.SIGSTOP)
        stage, workers = command.stage, command.workers()
        hit_workers = aim.startswith("workers") and bool(workers)
        if aim.startswith("workers"):
            for worker in workers:
                os.kill(worker, signal.SIGKILL)
            command.process.send_signal(signal.SIGCONT)
        else:
            command.process.kill()
        status, answer = command.end()
        _check_gone(workers)
        if status == 1 and hit_workers:
            assert json.loads(answer)["error"].startswith("A worker process stopped"), answer
            assert "Traceback" not in "".join(command.said)
        elif status != -signal.SIGKILL:
            self._check_answer(phase, status, answer, command)
        if landed := hit_workers or status == -signal.SIGKILL:
            self.landed[phase, aim.split(",")[0], stage] += 1
            self.left.update(f"half-written {what}" for what in self._being_written())
            endings = {0: "worker killed: right answer", 1: "worker killed: clear message"}
            self.endings[endings.get(status, "program killed")] += 1
        self._check_workspace()
        return landed

    def _check_answer(self, phase, status, printed, command):
        assert status == 0, command.said[-5:]
        answer = json.loads(printed)
        with Session(self.workspace) as session:
            held = session.run("list")
        if phase == "import":
            assert answer["name"] in [each["name"] for each in held["datasets"]]
        elif phase == "audit":
            self.audit = self.audit or answer
            assert answer["run"] in [each["run"] for each in held["audits"]]
        else:
            assert answer["sha256"] in [each["sha256"] for each in held["reports"]]

    def _check_workspace(self):
        """After the next start, and by plain SQL and files where that can be done."""
        copies = [path.stem for path in self.workspace.glob("locks/*.lock")]
        with Session(self.workspace) as session:
            held = session.run("list")
            audits = [session.run("show", run=each["run"]) for each in held["audits"]]
        for audit in audits:
            assert _figures(audit) == pytest.approx(_figures(self.audit), abs=1e-5)
        self._check_records()
        used = {each["sha256"] for each in held["models"] + held["reports"]}
        used |= {audit["provenance"]["scores_sha256"] for audit in audits}
        blobs = {path.name: path for path in (self.workspace / "blobs").iterdir()}
        assert set(blobs) == used, "a blob is lost, or one is left over"
        for name, path in blobs.items():
            assert hashlib.sha256(path.read_bytes()).hexdigest() == name
        for path in self.out.iterdir():
            assert path.name == "audit.pdf", "a partial report is left"
            assert verify_pdf(path, []).intact
        assert not held["reports"] or (self.out / "audit.pdf").exists()
        for copy in copies:
            assert not list(Path(tempfile.gettempdir()).glob(f".overread-{copy}*"))
        assert not list(self.workspace.rglob(".*")), "a draft is left"
        assert {path.name for path in (self.workspace / "locks").iterdir()} <= {"turn.lock"}

    def _check_records(self):
        for path in self.workspace.rglob("*.sqlite"):
            with closing(sqlite3.connect(path)) as database:
                assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        with closing(sqlite3.connect(self.workspace / "workspace.sqlite")) as database:
            rows = {(at, *row) for at in TABLES for row in database.execute(f"SELECT * FROM {at}")}
            sizes = database.execute(
                "SELECT (SELECT count(*) FROM cases WHERE dataset_id = id) FROM datasets"
            )
            assert {size for (size,) in sizes} == {len(self.site.images)}, "a data set is partial"
        assert self.rows <= rows, "a committed record is lost or changed"
        self.rows = rows


def _figures(audit):
    return [row[key] for row in audit["results"] for key in ("value", "low", "high", "n")]


def _check_gone(workers):
    deadline = time.monotonic() + 60
    for worker in workers:
        while True:
            state = subprocess.run(["ps", "-o", "stat=", "-p", str(worker)], capture_output=True)
            if state.stdout.strip()[:1] in (b"", b"Z"):
                break
            assert time.monotonic() < deadline, "a worker outlived its program"
            time.sleep(0.05)


def main(kills=100, seed=0):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from support.site import build_site

    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(build_site(Path(scratch, "site")), Path(scratch), seed)
        for number in range(kills):
            trial.kill(PHASES[number % 3], AIMS[number // 3 % 3])
            print(f"{number + 1} of {kills}", end="\r", file=sys.stderr)
        trial.finish()
    for (phase, victim, stage), number in sorted(trial.landed.items()):
        print(f"{number:4}  {phase}, {victim}: {stage}")
    for what, number in (*sorted(trial.left.items()), *sorted(trial.endings.items())):
        print(f"{number:4}  {what}")
    print(f"{kills} kills, and every check held, in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
