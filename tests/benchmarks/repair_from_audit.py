"""Repair from an audit against AutoAugment, RandAugment and plain training, at equal budgets.

    python tests/benchmarks/repair_from_audit.py FOLDER radiographs|histology

The guiding audit, the fitting and every choice use training and validation cases alone.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from repair_bench import (
    SEEDS,
    SHARED,
    Exam,
    Ledger,
    add_data,
    fine_tuned,
    lesson_of,
    repaired,
    rows_of,
    setup_of,
    spread,
)
from repair_subjects import histology, radiographs
from torchvision.transforms import v2

from overread import Session
from overread.domain.policy import Policy
from overread.domain.repair import REMEDIES

RIVALS = {"AutoAugment": v2.AutoAugment(), "RandAugment": v2.RandAugment(), "Plain": v2.Identity()}
# Ruifrok and Johnston's haematoxylin, eosin and residual, not the dyes of Overread's own shift.
DYES = torch.tensor([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])


def restained(exam, haematoxylin, eosin):
    density = -(exam.images / 255).clamp(min=1 / 255).log().movedim(1, -1)
    amounts = density @ DYES.inverse() * torch.tensor([haematoxylin, eosin, 1])
    images = (-(amounts @ DYES)).exp().clamp(0, 1).movedim(-1, 1)
    return Exam((images * 255).round().byte(), exam.classes)


def of_radiographs(session, folder):
    subject = radiographs(session, folder)
    add_data(session, "cxr-pneumonia", subject.pack)
    cropped = SHARED / "data/cxr-pneumonia-cropped"
    exams = {
        "audit split": subject.exam(),
        "cropped pack": subject.exam(cropped, rows_of(cropped)),
        "test split": subject.exam(rows=rows_of(subject.pack, "test")),
    }
    return subject, "cxr-pneumonia", exams


def of_histology(session, folder):
    """Trained from scratch, since a network from ImageNet loses next to nothing to these stains."""
    network = {"architecture": "resnet10t", "weights": "scratch", "modality": "histology"}
    subject = histology(session, folder, "slides", **network)
    test = subject.exam()
    exams = {
        "test split": test,
        "bluer stain": restained(test, 1.4, 0.6),
        "pinker stain": restained(test, 0.6, 1.4),
    }
    return subject, "slides", exams


def guiding_audit(session, model, data):
    if known := [at for at in session.run("list")["audits"] if at["model"] == model]:
        return known[0]["run"]
    context = "slides from another laboratory, with different staining" * (model == "slides")
    asked = {"model": model, "data": data, "split": "val", "context": context, "no_probes": True}
    return session.run("audit", **asked)["run"]


def as_augmentation(transform, pixels, chance):
    torch.manual_seed(int(chance.integers(2**32)))
    return transform((pixels[0] * 255).round().byte())[None] / 255


def trial(setup, exams, method, seed):
    with lesson_of(setup) as lesson:
        lesson = replace(lesson, settings=lesson.settings.model_copy(update={"seed": seed}))
        if method in RIVALS:
            # Like a user without an audit, these choose their checkpoint on unshifted cases.
            plain = replace(lesson, policy=Policy())
            weights, card, remedy = fine_tuned(plain, partial(as_augmentation, RIVALS[method]))
        else:
            weights, card, remedy = repaired(lesson, REMEDIES)
        return {name: exam.mark(weights, card) for name, exam in exams.items()} | {"by": remedy}


def main(folder, kind):
    ledger = Ledger(folder / "from-audit" / kind)
    with Session(folder / "workspace", assistant="none") as session:
        prepare = {"radiographs": of_radiographs, "histology": of_histology}[kind]
        subject, data, exams = prepare(session, folder)
        guide = guiding_audit(session, subject.name, data)
        setup = setup_of(session, model=subject.name, data=data, from_audit=guide)
    for entry in setup.policy.shifts:
        print(f"{entry.shift}: {entry.low} to {entry.high}, on {entry.probability:.0%}")
    print(f"{setup.settings.steps} steps of {setup.settings.batch_size} images")
    before = {name: exam.mark(subject.weights, subject.card) for name, exam in exams.items()}
    print("Before:", {name: round(100 * value, 1) for name, value in before.items()})
    runs = {
        (method, seed): ledger.run(f"{method}-{seed}", partial(trial, setup, exams, method, seed))
        for method in ("Overread", *RIVALS)
        for seed in SEEDS
    }
    baseline, *shifted = before
    for method in ("Overread", *RIVALS):
        if all(own := [runs[method, seed] for seed in SEEDS]):
            cells = [f"{baseline} {spread([run[baseline] for run in own])}"]
            for name in shifted:
                after = np.array([run[name] for run in own])
                regained = (after - before[name]) / (before[baseline] - before[name])
                cells.append(f"{name} {spread(after)}, recovers {spread(regained, 0)}")
            print(method, *cells, sep=" | ")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
