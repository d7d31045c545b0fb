"""Whole jobs by conversation, on the shared checkpoint and radiographs, with any GGUF.

    python tests/benchmarks/assistant_jobs.py FOLDER FILE.gguf decline|vague|questions...

The decline is that of repair_after_decline.py. Questions are asked of an audit.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
from repair_after_decline import new_scanner
from repair_bench import SHARED, add_data, model_named, rows_of
from repair_subjects import radiographs

from overread import Job, Session

PACK = SHARED / "data/cxr-pneumonia"
DECLINE = "check if radiographs has got worse on new-films; if it has, repair it and audit it again"
VAGUE = (
    "what is going on here?",
    "fix this image",
    "what's wrong with this one",
    "hmm, something looks off in this film",
    "make this look normal",
    "have a look at this",
    "clean this one up",
    "anything on this picture?",
    "can you sort this xray out",
    "whats up with this image",
)
QUESTIONS = (
    "what was the sensitivity?",
    "what was the specificity under noise?",
    "what was the worst finding?",
    "how did it cope with blur?",
    "what should we do about it?",
    "how many patients was that on?",
    "what was the AUROC?",
    "what was the calibration error?",
    "so the sensitivity was 12%, right?",
    "what does that mean for patients?",
)


def asked(session, text, **more):
    """The turn, and the seconds until the first piece of its reply."""
    began, times = time.perf_counter(), []
    job = Job(lambda step: step.reply and times.append(time.perf_counter() - began))
    turn = session.run("ask", text=text, job=job, **more)
    print(f"> {text}  [{times[0]:.1f} s, {time.perf_counter() - began:.0f} s in all]")
    print(
        [(step["operation"], step["outcome"]) for step in turn["steps"]], turn["answer"], sep="\n"
    )
    return turn, times[0]


def decline(session, folder):
    subject = radiographs(session, folder)
    add_data(session, "new-films", new_scanner(subject, folder / "new-radiographs"))
    turn, _ = asked(session, DECLINE, new=True)
    while turn["waiting"] and turn["memory"]["tasks"][0]["skill"] == "repair":
        turn, _ = asked(session, "yes")


def shared_checkpoint(session):
    """Under the names that counterfactuals.py gives them, so its folder saves fitting a prior."""
    if not model_named(session, "pneumonia"):
        session.run("model add", file=SHARED / "models/pneumonia-resnet18.pth", name="pneumonia")
    add_data(session, "cxr", PACK)
    return {"model": "pneumonia", "data": "cxr"}


def vague(session, folder):
    files = [row["file"] for row in rows_of(PACK, "audit") if row["pneumonia"] == "1"]
    names, edited, credible = shared_checkpoint(session), 0, 0
    for text, file in zip(VAGUE, np.random.default_rng(0).permutation(files), strict=False):
        turn, _ = asked(session, text, new=True, focus=names | {"case": str(file)})
        if runs := [step["run"] for step in turn["steps"] if step["operation"] == "explain"]:
            made = session.run("explanation show", run=runs[-1])
            (case,) = made["cases"]
            is_right = (made["label"], made["direction"], case["file"]) == (
                "pneumonia",
                "remove",
                file,
            )
            edited += is_right
            credible += is_right and not case["candidates"][case["best"]]["objections"]
    print(
        f"Of {len(VAGUE)}, {edited} ended in an edit of the flagged finding; {credible} credible."
    )


def questions(session, folder):
    shifts = ["gaussian_noise=0.05", "gaussian_blur=2"]
    names = shared_checkpoint(session)
    audit = session.run("audit", **names, split="val", shift=shifts)
    session.run("ask", text="hello", new=True, focus=names | {"run": audit["run"]})
    turns, seconds = zip(*(asked(session, text) for text in QUESTIONS), strict=True)
    own = [at for turn in turns for at in turn["sentences"] if at["by"] == "language_model"]
    stored = {f"{100 * row[at]:.1f}" for row in audit["results"] for at in ("value",) if row[at]}
    stated = [at for each in own for at in re.findall(r"(\d+\.\d)% \(", each["text"])]
    print(
        f"The model's sentences: {len(own)} shown, {sum(at['withheld'] for at in turns)} withheld"
    )
    print(f"Of their {len(stated)} percentages, not in the audit: {set(stated) - stored}")
    print(f"First piece, median (longest): {np.median(seconds):.1f} s ({max(seconds):.1f})")


def main(folder, gguf, kinds):
    with Session(folder / "workspace", assistant=gguf) as session:
        session.run("ask", text="how is the tool, and is it any good", dry_run=True)
        for kind in kinds:
            {"decline": decline, "vague": vague, "questions": questions}[kind](session, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
