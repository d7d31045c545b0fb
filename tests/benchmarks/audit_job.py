"""The main job on real radiographs, through the command line and from a cold cache.

python tests/benchmarks/audit_job.py agreement [DEVICE]   against the checkpoint's known figures
python tests/benchmarks/audit_job.py speed FILE.gguf      200 studies, planned by that model
python tests/benchmarks/audit_job.py demo FILE.gguf|none  the whole demo, report included
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

SHARED = Path(os.environ.get("OVERREAD_TEST_DATA", Path(__file__).parents[3] / "shared"))
WEIGHTS = SHARED / "models/pneumonia-resnet18.pth"
CONTEXT = "paediatric emergency department, mobile units, a miss is worse than a false flag"
SUBJECT = ("--model=m", "--data=d")
LAUNCH = "from overread_desktop.launch import main; raise SystemExit(main())"
# AUROC, sensitivity and specificity, as published with the checkpoint.
KNOWN = {
    "none": (0.999, 0.98, 0.99),
    "jpeg=80": (0.999, 0.99, 0.99),
    "brightness=0.75": (0.998, 0.99, 0.91),
    "gaussian_blur=2": (0.996, 1.00, 0.68),
    "vertical_flip": (0.976, 0.52, 1.00),
    "zoom_in=0.6": (0.674, 1.00, 0.00),
    "gaussian_noise=0.05": (0.577, 1.00, 0.01),
}


def overread(folder, *arguments):
    command = [sys.executable, "-c", LAUNCH, *arguments, "--workspace", folder / "work", "--json"]
    started = time.monotonic()
    return json.loads(subprocess.check_output(command)), time.monotonic() - started


def add_inputs(folder, *options):
    maker = [SHARED / "tools/make_pacs_export.py", SHARED / "data/cxr-pneumonia", folder]
    subprocess.run([sys.executable, *maker, "--split", "audit", *options], check=True)
    overread(folder, "model", "add", WEIGHTS, "--name=m")
    overread(folder, "data", "add", folder / "DICOM", "--name=d", "--labels", folder / "labels.csv")


def agreement(folder, device="cpu"):
    add_inputs(folder)
    shifts = [f"--shift={shift}" for shift in KNOWN]
    options = ["--exhaustive", f"--device={device}"]
    audit, seconds = overread(folder, "audit", *SUBJECT, *shifts, *options)
    print(f"{audit['provenance']['devices']}: the audit took {seconds:.0f} s")
    figures = {(row["shift"], row["metric"]): row["value"] for row in audit["results"]}
    for shift, known in KNOWN.items():
        ours = [figures[shift.split("=")[0], at] for at in ("auroc", "sensitivity", "specificity")]
        print(f"{shift:<20} {ours[0]:.3f} {ours[1]:.2f} {ours[2]:.2f}   known {known}")
    overread(folder, "score", *SUBJECT, "--out", folder / "scores.csv", f"--device={device}")
    known = pd.read_csv(WEIGHTS.with_suffix(".scores.csv")).query("pack == 'cxr-pneumonia'")
    scores = pd.read_csv(folder / "scores.csv").merge(pd.read_csv(folder / "origin.csv"))
    both = scores.merge(known, left_on="origin", right_on="file")
    gap = (both.pneumonia_x - both.pneumonia_y).abs()
    print(f"{len(gap)} scores differ by {gap.mean():.4f} on average, and {gap.max():.3f} at most")


def speed(folder, gguf):
    add_inputs(folder, "--limit=200")
    options = ["--context", CONTEXT, "--assistant", gguf, "--report", folder / "audit.pdf"]
    audit, seconds = overread(folder, "audit", *SUBJECT, *options)
    shifts = audit["plan"]["shifts"]
    print(
        f"planner {audit['plan']['planner']}, {len(shifts)} shifts, "
        f"{sum(len(shift['levels']) for shift in shifts)} levels, "
        f"{audit['provenance']['scores_computed']} scores: {seconds:.0f} s"
    )


def demo(folder, gguf):
    result, seconds = overread(folder, "demo", "--no-window", "--assistant", gguf)
    print(f"planner {result['planner']}: {seconds:.0f} s. {result['headline']}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure = {"agreement": agreement, "speed": speed, "demo": demo}[sys.argv[1]]
        measure(Path(scratch), *sys.argv[2:])
