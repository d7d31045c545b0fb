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
SIDE = 256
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


def average_boxes(boxes, label):
    """The mean of left and right effusions lies on the spine, which anything would beat."""
    on_the_left = boxes[:, 0] + boxes[:, 2] < SIDE
    commoner = boxes[on_the_left == (on_the_left.mean() >= 0.5)]
    sided = {"That of the commoner side": commoner.mean(axis=0)} if label == "Effusion" else {}
    return {"The average box": boxes.mean(axis=0)} | sided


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
            baselines = average_boxes(
                np.array([truths[at] for at in truths if splits[at] == "train"]), label
            )
            tested = [file for file in truths if splits[file] == "test"]
            found = {file: located(session, file, label) for file in tested}
            flagged = [file for file in tested if found[file][1]]
            for name, files in (("all", tested), ("flagged", flagged)):
                own = np.mean([marks(found[at][0], truths[at]) for at in files], axis=0)
                print(f"{label}, {name} {len(files)}: {own.round(2)}")
                for title, box in baselines.items():
                    usual = np.mean([marks(box, truths[at]) for at in files], axis=0)
                    print(f"  {title}: {usual.round(2)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
