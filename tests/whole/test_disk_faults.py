import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.shared import ROOT
from support.stocked import audited_copy, held, litter, stock_by_hand

PROGRAM = Path(sys.executable).with_name("overread")
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def test_each_job_on_a_disk_that_fills_or_is_read_only(session, site, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    probe = [*OWN_MOUNTS, "mount", "-t", "tmpfs", "none", disk]
    if not shutil.which("unshare") or subprocess.run(probe).returncode:
        pytest.skip("This system does not let a test mount a small disk of its own.")
    audit = audited_copy(session, tmp_path / "original")
    arguments = (tmp_path / "original", disk, tmp_path, audit["run"], site.folder, site.weights)
    command = [*OWN_MOUNTS, sys.executable, "-m", "support.small_disk", *arguments]
    said = json.loads(subprocess.check_output(command, cwd=ROOT / "tests"))
    for job, refusals in said["full"].items():
        assert refusals, job
        assert all(re.search("free (some )?space|disk is not full", at, re.I) for at in refusals)
    assert list(said["read-only"]) == ["audit", "settings", "restore", "backup"]
    assert "read-only" in said["read-only"]["audit"]
    assert "Nothing can be written" in said["read-only"]["backup"]


@pytest.mark.skipif(sys.platform != "linux", reason="It needs ulimit and /dev/full.")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ulimit -f 1; exec overread model remove 'model a' --yes", "free space"),
        ("ulimit -f 1; exec overread backup --out b.zip", "free space"),
        ("exec overread settings --json > /dev/full", "output could not be written"),
    ],
)
def test_a_command_without_room_gives_one_message_and_changes_nothing(tmp_path, line, cause):
    workspace = stock_by_hand(tmp_path / "workspace", "a")
    before = held(workspace)
    path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "OVERREAD_WORKSPACE": str(workspace)}
    ended = subprocess.run(
        ["sh", "-c", line], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1), ended.stderr
    assert cause in ended.stderr
    assert (held(workspace), litter(tmp_path)) == (before, [])
