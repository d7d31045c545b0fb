"""What the repair benchmarks share: packs, the product's own lessons, and a marker of its own.

Models are marked with plain torch, Pillow and scikit-learn, not with Overread's scoring.
"""

import csv
import json
import os
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sklearn.metrics import balanced_accuracy_score

from overread.imaging.read import Reader
from overread.jobs.training_orders import TryRemedies
from overread.operations.operation import Context, operation
from overread.operations.repairing.requests import RunRepair
from overread.operations.repairing.setup import set_up
from overread.tasks.repairing import try_remedies
from overread.training.batches import Batches
from overread.training.examples import Images
from overread.training.loop import Trainer
from overread.training.pupil import Pupil
from overread.training.scoring import MOST_TO_SELECT_ON, Sitting
from overread_models.loading import load_network

SHARED = Path(os.environ.get("OVERREAD_TEST_DATA", Path(__file__).parents[3] / "shared"))
SEEDS = (1, 2, 3)


def rows_of(folder, split=None):
    with (folder / "labels.csv").open() as stream:
        return [row for row in csv.DictReader(stream) if split is None or row["split"] == split]


def write_table(path, rows):
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def add_data(session, name, folder):
    if name not in [each["name"] for each in session.run("list")["datasets"]]:
        session.run("data add", folder=folder, name=name, labels=folder / "labels.csv")


def model_named(session, name):
    return next((at for at in session.run("list")["models"] if at["name"] == name), None)


def pixels_of(path, size):
    image = Image.open(path).convert("RGB").resize(size[::-1], Image.BILINEAR)
    return torch.tensor(np.asarray(image)).permute(2, 0, 1)


@dataclass
class Exam:
    """Images as bytes, with the position of each one's class among the card's labels."""

    images: torch.Tensor
    classes: list[int]

    @classmethod
    def of(cls, folder, rows, column, card):
        images = torch.stack([pixels_of(folder / row["file"], card.input.size) for row in rows])
        cells = [row[column] for row in rows]
        return cls(images, [int(at) if at.isdigit() else card.labels.index(at) for at in cells])

    def mark(self, weights, card):
        """Balanced accuracy at the card's threshold."""
        network = load_network(weights, card).module.to(memory_format=torch.channels_last)
        mean, std = (torch.tensor(at).view(1, -1, 1, 1) for at in (card.input.mean, card.input.std))
        outputs = []
        for batch in self.images.split(8):
            batch = (batch[:, : card.input.channels] / 255 - mean) / std
            with torch.no_grad():
                outputs.append(network(batch.contiguous(memory_format=torch.channels_last)))
        logits = torch.cat(outputs).double()
        lines = [card.calibration.get(name) for name in card.findings]
        slope = torch.tensor([line.slope if line else 1.0 for line in lines])
        intercept = torch.tensor([line.intercept if line else 0.0 for line in lines])
        if card.task == "multiclass":
            called = (logits * slope + intercept).argmax(1)
        else:
            margin = logits[:, -1] - (logits[:, 0] if logits.shape[1] == 2 else 0)
            called = (margin * slope + intercept).sigmoid() >= card.threshold(card.findings[0])
        return balanced_accuracy_score(self.classes, called.int().numpy())


@operation("set up a repair")
def _set_up(context: Context, request: RunRepair):
    return set_up(context, request, context.workspace.tools.get(request.model))


def setup_of(session, **arguments):
    return session.execute(_set_up, RunRepair(name="candidate", **arguments), approved=True)


@contextmanager
def lesson_of(setup):
    with tempfile.TemporaryDirectory() as folder:
        yield setup.lesson(Path(folder))


def repaired(lesson, remedies):
    """What `overread repair` sends to its gate: the weights, the card and the remedy."""
    *_, result = try_remedies(TryRemedies(lesson, remedies))
    return result.weights or lesson.weights, result.card, result.remedy


def fine_tuned(lesson, augment=None):
    """The same loop, budget and choice of checkpoint, with any augmentation."""
    pupil = Pupil(lesson)
    with Reader() as reader:
        images = Images(reader, lesson.card)
        batches = Batches(lesson, images, pupil.device, augment=augment)
        selection = Sitting(lesson, images, lesson.select, MOST_TO_SELECT_ON)
        for _ in Trainer(lesson, pupil, batches, selection).train({}):
            pass
    return pupil.save("tuned"), pupil.card, "fine_tuning"


class Ledger:
    """Each finished run is a file, so a benchmark can be stopped, or shared between processes."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def run(self, name, work):
        path, claim = self.folder / f"{name}.json", self.folder / f"{name}.running"
        if not path.exists() and not claim.exists():
            claim.touch()
            try:
                began = time.process_time()
                path.write_text(json.dumps(work() | {"cpu_seconds": time.process_time() - began}))
                print(name, path.read_text(), flush=True)
            finally:
                claim.unlink()
        return json.loads(path.read_text()) if path.exists() else None


def spread(values, digits=1):
    """In percent: the mean, then the least and the most."""
    mean, low, high = (
        f"{100 * at:.{digits}f}" for at in (np.mean(values), min(values), max(values))
    )
    return f"{mean} ({low} to {high})"
