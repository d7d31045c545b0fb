"""What `model check` says of a real model's right card, and of each kind of wrong one.

python tests/benchmarks/card_check.py WORKSPACE [wrong|right] [SPLIT] [SEEDS]

The workspace keeps the scores, so a second run is quick. The limits were chosen on the split
`val`; report on `audit`, the default.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from overread import Session
from overread_models.card_file import read_card

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.shared import SHARED

WEIGHTS = SHARED / "models/pneumonia-resnet18.pth"
PLAIN = {"mean": (0.0,), "std": (1.0,)}
SWAPPED = {"labels": ("pneumonia", "normal")}
WRONG = {
    "0 to 1": (PLAIN, {}),
    "-1 to 1": (PLAIN | {"range": (-1.0, 1.0)}, {}),
    "0 to 255": (PLAIN | {"range": (0.0, 255.0)}, {}),
    "torchxrayvision": (PLAIN | {"range": (-1024.0, 1024.0)}, {}),
    "cropped": ({"resize": "center_crop"}, {}),
    "padded": ({"resize": "pad"}, {}),
    "darkest to brightest": ({"intensity": "min_max"}, {}),
    "128 pixels": ({"size": (128, 128)}, {}),
    "labels swapped": ({}, SWAPPED),
    "0 to 1, padded, labels swapped": (PLAIN | {"resize": "pad"}, SWAPPED),
}


def card_with(inputs, fields):
    right = read_card(WEIGHTS.with_suffix(".toml"))
    return right.model_copy(update=fields | {"input": right.input.model_copy(update=inputs)})


def add_pack(session, name, folder):
    if name not in [each["name"] for each in session.run("list")["datasets"]]:
        session.run("data add", folder=folder, name=name, labels=folder / "labels.csv")


def add_negatives(session, split):
    """The split's images with black and white exchanged, as a faulty export leaves them."""
    pack, folder = SHARED / "data/cxr-pneumonia", session.workspace.with_name(f"negatives-{split}")
    if not folder.exists():
        (folder / "images").mkdir(parents=True)
        rows = pd.read_csv(pack / "labels.csv").query("split == @split")
        for file in rows.file:
            ImageOps.invert(Image.open(pack / file).convert("L")).save(folder / file, "PNG")
        rows.to_csv(folder / "labels.csv", index=False)
    add_pack(session, folder.name, folder)
    return folder.name


def author_scores(session, pack):
    table = session.workspace.with_name(f"{pack}.scores.csv")
    known = pd.read_csv(WEIGHTS.with_suffix(".scores.csv"))
    known[known.pack == pack].to_csv(table, index=False)
    return table


def describe(step):
    changes = "; ".join(step["better"]["changes"]) if step["better"] else "-"
    if differences := step.get("differences"):
        figures = f"mean {differences[0]['mean']:.4f}, largest {differences[0]['largest']:.3f}"
    elif fits := step.get("fits"):
        metrics = ("auroc", "sensitivity", "specificity")
        figures = " / ".join(f"{fits[0][metric]['value']:.3f}" for metric in metrics)
    else:
        figures = ""
    return f"{step['outcome']} | {figures} | {changes}"


def wrong_cards(session, split):
    table = author_scores(session, "cxr-pneumonia") if split == "audit" else None
    trials = [(name, "cxr-pneumonia", at) for name, at in ({"right": ({}, {})} | WRONG).items()]
    for name, data, changes in [*trials, ("negatives", add_negatives(session, split), ({}, {}))]:
        subject = {"file": WEIGHTS, "card": card_with(*changes), "data": data, "split": split}
        check = session.run("model check", **subject)
        print(f"{name}: labels (AUROC / sens. / spec.) | {describe(check['labels'])}", flush=True)
        if table:
            check = session.run("model check", **subject, reference_scores=table, sample=40)
            print(f"{name}: author's scores | {describe(check['reference_scores'])}", flush=True)
    if table:
        twice = pd.read_csv(table).assign(pneumonia=lambda at: 1 / (1 + np.exp(-at.pneumonia)))
        twice.to_csv(table := table.with_name("twice.csv"), index=False)
        subject = {"file": WEIGHTS, "data": "cxr-pneumonia", "split": split, "sample": 40}
        check = session.run("model check", **subject, reference_scores=table)
        print(f"sigmoid twice: author's scores | {describe(check['reference_scores'])}")


def right_card(session, split, seeds):
    """Every warning here is a false one."""
    add_pack(session, "cxr-pneumonia-cropped", SHARED / "data/cxr-pneumonia-cropped")
    places = [("cxr-pneumonia", split)]
    if split == "audit":
        places += [("cxr-pneumonia", "test"), ("cxr-pneumonia-cropped", None)]
    for data, part in places:
        subject = {"file": WEIGHTS, "data": data, "split": part}
        for sample in (200, 40):
            steps = [
                session.run("model check", **subject, sample=sample, seed=seed)["labels"]
                for seed in range(seeds)
            ]
            outcomes = Counter(step["outcome"] for step in steps)
            print(f"{data} {part}, {sample} patients: {dict(outcomes)}", flush=True)
            print(f"  seed 0: {describe(steps[0])}", flush=True)
        if split == "audit":
            check = session.run(
                "model check", **subject, reference_scores=author_scores(session, data)
            )
            print(f"  author's scores: {describe(check['reference_scores'])}", flush=True)


def main(workspace, which="wrong", split="audit", seeds=10):
    with Session(Path(workspace).absolute()) as session:
        add_pack(session, "cxr-pneumonia", SHARED / "data/cxr-pneumonia")
        if which == "right":
            right_card(session, split, int(seeds))
        else:
            wrong_cards(session, split)


if __name__ == "__main__":
    main(*sys.argv[1:])
