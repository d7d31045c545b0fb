"""Grounded findings against the radiologists' boxes of NIH ChestX-ray14, beside an average box.

    python tests/benchmarks/grounding.py FOLDER

The model learns from labels alone. The average box is that of the patients whom it learnt from.
"""

import csv
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
from repair_bench import SHARED, add_data, model_named, rows_of, write_table
from torchvision.ops import box_iou

from overread import Session

PACK, FINDINGS = SHARED / "data/cxr-nih", ("Cardiomegaly", "Effusion")
SPLITS = ("train",) * 5 + ("val",) + ("test",) * 4


def prepare(session, folder):
    rows = [
        {key: row[key] for key in ("file", "patient_id", *FINDINGS)}
        | {"split": SPLITS[int(row["patient_id"]) % len(SPLITS)]}
        for row in rows_of(PACK)
    ]
    if not model_named(session, "nih"):
        shutil.copytree(PACK / "images", folder / "images", dirs_exist_ok=True)
        write_table(folder / "labels.csv", rows)
        add_data(session, "nih", folder)
        network = {"architecture": "resnet18", "weights": "timm/resnet18.a1_in1k"}
        budget = {"steps": 400, "learning_rate": 1e-3, "task": "multilabel"}
        made = session.run(
            "train", data="nih", name="nih", modality="radiograph", **network, **budget
        )
        print(made["results"])
    return {row["file"]: row["split"] for row in rows}


def corners(x, y, width, height):
    return np.array([x, y, x + width, y + height])


def marks(box, truth):
    """The overlap over the union, whether that reaches a quarter, and whether the centre hits."""
    if box is None:
        return 0, 0, 0
    overlap = box_iou(torch.tensor(box[None]), torch.tensor(truth[None])).item()
    centre = (box[:2] + box[2:]) / 2
    return overlap, overlap >= 0.25, (truth[:2] <= centre).all() and (centre <= truth[2:]).all()


def located(session, file, label):
    found = session.run("findings", model="nih", data="nih", case=file, label=[label])["findings"]
    own = next(each for each in found if each["label"] == label)
    return (corners(**own["places"][0]["box"]) if own["places"] else None), own["flagged"]


def main(folder):
    with (PACK / "boxes.csv").open() as stream:
        boxes = list(csv.DictReader(stream))
    with Session(folder / "workspace", assistant="none") as session:
        splits = prepare(session, folder / "nih")
        for label in FINDINGS:
            truths = {
                row["file"]: corners(*(float(row[key]) for key in "xywh"))
                for row in boxes
                if row["finding"] == label
            }
            average = np.mean([truths[at] for at in truths if splits[at] == "train"], axis=0)
            tested = [file for file in truths if splits[file] == "test"]
            found = {file: located(session, file, label) for file in tested}
            flagged = [file for file in tested if found[file][1]]
            for name, files in (("all", tested), ("flagged", flagged)):
                own = np.mean([marks(found[at][0], truths[at]) for at in files], axis=0)
                usual = np.mean([marks(average, truths[at]) for at in files], axis=0)
                print(f"{label}, {name} {len(files)}: {own.round(2)}; average box {usual.round(2)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
