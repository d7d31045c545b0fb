import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from support.language import small_gguf
from support.pdf import pdf_text
from support.watch import watched_environment

PROGRAM = Path(sys.executable).with_name("overread")
CONTEXT = "mobile units, a miss is worse than a false flag"


def without_network_devices():
    """Where the system allows it, native code is cut off too."""
    prefix = ["unshare", "--map-root-user", "--net"]
    allowed = shutil.which("unshare") and subprocess.run([*prefix, "true"]).returncode == 0
    return prefix if allowed else []


def test_the_watch_blocks_and_logs_a_connection(tmp_path):
    environment, log = watched_environment(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"import socket; socket.socket().connect({server.getsockname()})"
        assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 1
    assert log.read_text() == "main network socket.connect\n"


def test_the_whole_job_with_a_real_language_model_and_no_network(site, tmp_path):
    gguf = small_gguf()
    environment, log = watched_environment(tmp_path)
    environment["OVERREAD_HOME"] = str(tmp_path / "home")

    def overread(*arguments):
        command = [*without_network_devices(), PROGRAM, *arguments, "--json"]
        return json.loads(subprocess.check_output(command, env=environment, cwd=tmp_path))

    overread("assistant", "install", gguf)
    overread("model", "add", site.weights, "--name", "m")
    overread("data", "add", site.folder, "--name", "d", "--labels", site.table)
    audit = overread("audit", "--model=m", "--data=d", "--context", CONTEXT, "--report=r.pdf")
    assert overread("verify", "r.pdf")["intact"]

    plan = audit["plan"]
    assert plan["planner"] == "llm"
    assert len(plan["shifts"]) >= 6
    assert sum(len(shift["levels"]) for shift in plan["shifts"]) >= 24
    assert all(choice["reason"] for choice in plan["shifts"] + plan["metrics"])
    assert f"Planned with the language model {gguf.stem}" in pdf_text(tmp_path / "r.pdf")[0]
    # No network use by anyone, and the native libraries in workers alone.
    assert set(log.read_text().splitlines()) == {
        f"worker import {library}" for library in ("torch", "llama_cpp", "pydicom")
    }
    shutil.rmtree(tmp_path / "home")
