"""A real checkpoint on real radiographs, against the figures that came with it."""

import subprocess
import sys

import pandas as pd

from overread import Session
from support.shared import shared


def test_known_scores_and_known_weaknesses(tmp_path):
    weights, export = shared("models/pneumonia-resnet18.pth"), tmp_path / "export"
    maker = [sys.executable, shared("tools/make_pacs_export.py"), shared("data/cxr-pneumonia")]
    subprocess.run([*maker, export, "--split", "audit", "--limit", "200"], check=True)
    subject = {"model": "m", "data": "d"}
    with Session(tmp_path / "workspace") as session:
        session.run("model add", file=weights, name="m")
        session.run("data add", folder=export / "DICOM", name="d", labels=export / "labels.csv")
        session.run("score", **subject, out=tmp_path / "scores.csv")
        audit = session.run("audit", **subject, shift=["jpeg=80", "gaussian_noise=0.05"])

    known = pd.read_csv(weights.with_suffix(".scores.csv")).query("pack == 'cxr-pneumonia'")
    scores = pd.read_csv(tmp_path / "scores.csv").merge(pd.read_csv(export / "origin.csv"))
    both = scores.merge(known, left_on="origin", right_on="file")
    assert len(both) == 200
    assert (both.pneumonia_x - both.pneumonia_y).abs().mean() < 0.01

    figures = {(row["shift"], row["metric"]): row["value"] for row in audit["results"]}
    assert min(figures["jpeg", "sensitivity"], figures["jpeg", "specificity"]) > 0.95
    assert figures["gaussian_noise", "specificity"] < 0.05
    verdicts = {cell["shift"]: cell["verdict"] for cell in audit["cells"]}
    assert verdicts == {"jpeg": "holds", "gaussian_noise": "breaks"}
