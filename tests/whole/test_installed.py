"""Overread, installed as a user would install it, and run away from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.pdf import pdf_text
from support.shared import ROOT


def install(source, target):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--no-build-isolation", "--target", target, source], check=True)
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in screens}
    environment |= {"PYTHONPATH": str(target), "OVERREAD_WORKSPACE": str(target.parent / "data")}

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, env=environment, cwd=target.parent, text=True)

    for package in ("overread", "overread_desktop", "overread_models", "overread_resources"):
        origin = python("-c", f"import {package}; print({package}.__file__)")
        assert Path(origin.strip()).is_relative_to(target)
    return lambda *arguments: python(target / "bin" / "overread", *arguments)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can be without a display.")
def test_the_demo_from_a_wheel_and_without_a_display(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    overread = install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    said = dict(line.partition(": ")[::2] for line in overread("demo").splitlines())
    assert json.loads(overread("verify", said["Report"], "--json"))["intact"]
    assert "its performance has declined" in pdf_text(said["For the committee"])[0]
    run = json.loads(overread("list", "--json"))["audits"][0]["run"]
    audit = json.loads(overread("show", run, "--json"))
    baseline = {row["metric"]: row["value"] for row in audit["results"] if row["shift"] == "none"}
    assert min(baseline["sensitivity"], baseline["specificity"]) > 0.8
    assert audit["findings"]
    told = {
        finding: [
            (alert["kind"], alert["stratum"])
            for alert in json.loads(overread("monitor", f"--tool=Demo {finding} tool", "--json"))[
                "alerts"
            ]
        ]
        for finding in ("fracture", "pneumothorax", "effusion")
    }
    assert told == {
        "fracture": [],
        "pneumothorax": [("rate", "scanner=Mobile"), ("performance", None)],
        "effusion": [("case_mix", None)],
    }


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="This is not a git checkout.")
def test_an_audit_from_a_git_url(site, tmp_path):
    overread = install(f"git+{ROOT.as_uri()}", tmp_path / "site")
    overread("model", "add", site.weights, "--name=m")
    overread("data", "add", site.folder, "--name=d", "--labels", site.table)
    overread("audit", "--model=m", "--data=d", "--shift=jpeg=50", "--report=r.pdf")
    assert json.loads(overread("verify", "r.pdf", "--json"))["intact"]
