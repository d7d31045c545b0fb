"""Workspaces with something of every kind in them, and ways to tell that they are whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import cache

from overread import Session
from overread.domain.runs import Run, SignedReport, now
from overread.domain.signature import Signer
from overread.store.workspace import Workspace
from support.builders import card

AUDIT = {"model": "disc", "data": "site", "shift": ["gaussian_noise=0.2"]}


def stock_by_hand(folder, tag):
    """A model, an audit's scores and a report that are only bytes, so no worker is needed."""
    with closing(Workspace(folder)) as workspace:
        weights, scores, pdf = (
            workspace.blobs.put(f"{kind} {tag}".encode()) for kind in ("weights", "scores", "pdf")
        )
        workspace.tools.add(f"model {tag}", weights, card(), "torchvision", 1)
        run = Run(id=f"run-{tag}", operation="audit", started_at=now(), finished_at=now())
        workspace.runs.add(run, "{}", json.dumps({"provenance": {"scores_sha256": scores}}))
        signer = Signer(name="key", issuer="root", fingerprint="00", workstation_key=True)
        report = {"title": tag, "created_at": now(), "exported_to": folder / "r.pdf"}
        workspace.runs.add_report(SignedReport(run=run.id, sha256=pdf, signer=signer, **report))
    return folder


def audited_copy(session, folder):
    """The shared workspace with a real audit and its signed report. Returns the audit."""
    original, audit = _audited(session.workspace)
    shutil.copytree(original, folder)
    return audit


@cache
def _audited(shared):
    folder = shared.with_name(f"{shared.name}-audited")
    shutil.copytree(shared, folder, ignore=shutil.ignore_patterns("locks"))
    with Session(folder, assistant="none") as session:
        return folder, session.run("audit", **AUDIT, report=folder / "r.pdf", no_images=True)


def held(folder):
    """Every record and every blob, read without Overread's code."""
    with closing(sqlite3.connect(folder / "workspace.sqlite")) as database:
        records = list(database.iterdump())
    return records, {path.name: path.read_bytes() for path in folder.glob("blobs/*")}


def litter(*folders):
    patterns = ("*.part", "*.notes", ".draft-*")
    return [path for folder in folders for pattern in patterns for path in folder.rglob(pattern)]
