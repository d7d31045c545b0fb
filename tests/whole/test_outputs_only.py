"""A vendor's results alone are enough, and their identifiers stay in the workspace."""

import json
import re
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from zipfile import ZipFile

from support.pdf import everything_in_pdf, pdf_text
from support.watch import watched_environment

PROGRAM = Path(sys.executable).with_name("overread")
ACCESSION, PATIENT = "ZZACCESSION", "ZZMRN"
STUDIES = 1400


def write_tables(folder):
    """One study in ten has the finding, and the tool misses every fifth of those."""
    results = ["accession,patient_id,study_date,scanner,finding,score"]
    labels = ["accession,Nodule", f"{ACCESSION}unknown,1"]
    for number in range(STUDIES):
        day, ill = date(2025, 1, 6) + timedelta(number // 10), number % 10 == 0
        score = 0.9 if ill and number % 50 else 0.1
        results.append(f"{ACCESSION}{number},{PATIENT}{number // 2},{day},CT1,Nodule,{score}")
        labels.append(f"{ACCESSION}{number},{ill:d}")
    # A row that is refused is where an identifier would most easily slip into a message.
    results.append(f"{ACCESSION}bad,{PATIENT}bad,2025-02-31,CT1,Nodule,{PATIENT}")
    (folder / f"{PATIENT} results.csv").write_text("\n".join(results))
    (folder / "labels.csv").write_text("\n".join(labels))


def identifiers_in(content):
    flat = re.sub(rb"[\s\0]", b"", content).upper()
    return [token for token in (ACCESSION, PATIENT) if token.encode() in flat]


def test_import_monitor_accept_and_verify_without_torch_or_a_language_model(tmp_path):
    environment, imports = watched_environment(tmp_path)
    for library in ("torch", "llama_cpp"):
        (tmp_path / f"{library}.py").write_text("raise ImportError('not installed')")
    workspace = tmp_path / "workspace"

    def overread(*arguments):
        command = [PROGRAM, *arguments, "--workspace", workspace, "--json"]
        return json.loads(subprocess.check_output(command, env=environment, cwd=tmp_path))

    write_tables(tmp_path)
    imported = overread("results", "import", f"{PATIENT} results.csv", "--tool=T", "--threshold=.5")
    assert (imported["added"], len(imported["refused"])) == (STUDIES, 1)
    periods = overread("monitor", "--tool=T", "--report=monitor.pdf")["periods"]
    assert [at["studies"] for at in periods] == [70] * 20
    assert sum(at["flagged"] for at in periods) == 112
    criterion = "--require=sensitivity>=0.6"
    accepted = overread(
        "accept", "--tool=T", "--labels=labels.csv", criterion, "--report=accept.pdf"
    )
    assert accepted["verdict"] == "pass"
    reports = [tmp_path / name for name in ("monitor.pdf", "accept.pdf")]
    assert all(overread("verify", report)["trusted"] for report in reports)
    assert "Of 1,400 eligible" in pdf_text(reports[0])[0]
    assert not re.search("torch|llama_cpp|network", imports.read_text())

    overread("support", "--out=support.zip")
    # It does try torch, which shows that workers were watched too.
    assert "worker import torch" in imports.read_text()
    with ZipFile(tmp_path / "support.zip") as bundle:
        leaving = {name: bundle.read(name) for name in bundle.namelist()}
    assert json.loads(leaving["doctor.json"])["counts"]["results"] == STUDIES
    leaving["log"] = b"".join(path.read_bytes() for path in workspace.glob("logs/*"))
    assert b"results import" in leaving["log"]
    leaving |= {report.name: everything_in_pdf(report.read_bytes()) for report in reports}
    assert not {name for name, content in leaving.items() if identifiers_in(content)}
    assert identifiers_in((workspace / "workspace.sqlite").read_bytes()) == [ACCESSION, PATIENT]
