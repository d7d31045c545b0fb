import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from overread.audit.plan_checks import settle
from overread.domain.plan import AuditPlan
from support.language import small_gguf
from support.pdf import pdf_text
from support.watch import watched_environment

PROGRAM = Path(sys.executable).with_name("overread")
CONTEXT = (
    "paediatric emergency department, mobile units, a miss is worse than a false flag, "
    "the kit dates from the nineties"
)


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


def assert_suits_the_context(plan):
    """Checked here, since each plan by the real model takes a minute."""
    chosen = {choice.name: choice for choice in plan.shifts + plan.metrics}
    assert plan.planner == "llm"
    assert settle(plan, labelled=True) == plan
    assert 10 <= len(plan.shifts) <= 12
    assert sum(len(choice.levels) for choice in plan.shifts) >= 24
    assert all(choice.reason for choice in chosen.values())
    assert {"rotation", "gaussian_noise", "motion_blur", "collimation", "mobile_film"} <= {*chosen}
    assert {"zoom_in", "zoom_out"} & chosen.keys()
    assert {"sensitivity", "specificity", "auroc", "npv"} <= chosen.keys()
    assert chosen["f_beta"].parameters["beta"] > 1
    assert sum(choice.chosen_by == "llm" for choice in plan.shifts) >= 3
    assert any(choice.chosen_by == "llm" for choice in plan.metrics)
    assert any(choice.reason_by == "llm" for choice in plan.shifts)
    # No rule knows these words, so only the model can have read them.
    assert any("nineties”. Old or basic" in choice.reason for choice in plan.shifts)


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

    assert_suits_the_context(AuditPlan.model_validate(audit["plan"]))
    assert f"Planned with the language model {gguf.stem}" in pdf_text(tmp_path / "r.pdf")[0]
    # No network use by anyone, and the native libraries in workers alone.
    assert set(log.read_text().splitlines()) == {
        f"worker import {library}" for library in ("torch", "llama_cpp", "pydicom")
    }
    shutil.rmtree(tmp_path / "home")
