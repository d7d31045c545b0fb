"""The models that the repair benchmarks mend, and the cases that are set aside as new."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from repair_bench import SHARED, Exam, add_data, model_named, rows_of, write_table

from overread_models.card import ModelCard

NEW_CASES = 200


@dataclass
class Subject:
    name: str
    """Of the model, and of its data without the new cases."""
    pack: Path
    column: str
    new: list[dict]
    test: list[dict]
    weights: Path
    card: ModelCard

    def exam(self, folder=None, rows=None):
        return Exam.of(folder or self.pack, rows or self.test, self.column, self.card)


def radiographs(session, folder):
    """The shared checkpoint. The new cases are patients of `train`, who then leave the old data."""
    pack = SHARED / "data/cxr-pneumonia"
    rows = [row for row in rows_of(pack) if row["split"] != "test"]
    new = _patients([row for row in rows if row["split"] == "train"], "patient_id")
    if not model_named(session, "radiographs"):
        session.run("model add", file=SHARED / "models/pneumonia-resnet18.pth", name="radiographs")
    return _subject(session, folder, "radiographs", pack, "pneumonia", rows, new, "audit")


def histology(session, folder, name="histology", **training):
    pack = SHARED / "data/histo-pcam"
    rows = rows_of(pack)
    new = _patients([row for row in rows if row["split"] == "train"], "file")
    for row in [row for row in rows if row["split"] == "train" and row not in new][::5]:
        row["split"] = "val"
    return _subject(session, folder, name, pack, "tumour", rows, new, "test", **training)


def ct(session, folder):
    """Neighbouring slices are of one patient, so each class is cut into blocks."""
    pack = SHARED / "data/ct-lung"
    rows, new = [], []
    for label in ("normal", "benign", "malignant"):
        own = [row for row in rows_of(pack) if row["label"] == label]
        own.sort(key=lambda row: int(row["source_index"]))
        for place, row in enumerate(own):
            block = int(np.searchsorted([0.4, 0.5, 0.75], place / len(own), side="right"))
            split = ("train", "val", "train", "test")[block]
            rows.append({"file": row["file"], "label": label, "split": split})
            new += rows[-1:] * (block == 2)
    return _subject(session, folder, "ct", pack, "label", rows, new, "test", size=96)


def _patients(rows, key):
    chosen = []
    for patient in np.random.default_rng(0).permutation(sorted({row[key] for row in rows})):
        own = [row for row in rows if row[key] == patient]
        chosen += own * (len(chosen) + len(own) <= NEW_CASES)
    return chosen


def _subject(session, folder, name, pack, column, rows, new, test, **training):
    old = [{at: row[at] for at in row if at != "lung_mask"} for row in rows if row not in new]
    if not (folder / name / "labels.csv").exists():
        (folder / name / "images").mkdir(parents=True, exist_ok=True)
        for row in old:
            shutil.copyfile(pack / row["file"], folder / name / row["file"])
        write_table(folder / name / "labels.csv", old)
    add_data(session, name, folder / name)
    if not model_named(session, name):
        # As the shared checkpoint was made: from ImageNet, briefly, and with no augmentation.
        usual = {"architecture": "resnet18", "weights": "timm/resnet18.a1_in1k", "modality": name}
        budget = {"augment": ["none"], "epochs": 10, "learning_rate": 1e-3}
        session.run("train", data=name, name=name, **usual | budget | training)
    model = model_named(session, name)
    tested = [row for row in rows if row["split"] == test]
    card = ModelCard.model_validate(model["card"])
    return Subject(name, pack, column, new, tested, Path(model["weights"]), card)
