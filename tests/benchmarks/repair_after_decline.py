"""Repair with at most 200 new labelled cases, and what it forgets with and without an anchor.

    python tests/benchmarks/repair_after_decline.py FOLDER radiographs|histology|ct|cropped [WAY...]

The scanner changes are made here with SciPy and Pillow, not with Overread's shifts. Each one's
veil is made stronger until the change costs a third of the balanced accuracy on the cases
that may be learnt from. Without replay a repair takes half the steps, on as many new cases,
and keeps its last weights.
"""

import io
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from repair_bench import (
    SEEDS,
    SHARED,
    Ledger,
    add_data,
    fine_tuned,
    lesson_of,
    repaired,
    rows_of,
    setup_of,
    spread,
    write_table,
)
from repair_subjects import NEW_CASES, ct, histology, radiographs
from scipy import ndimage

from overread import Session
from overread.domain.repair import REMEDIES

WAYS = {
    "default": {},
    "neither": {"anchor": "none", "replay": 0},
    "l2sp": {"anchor": "l2sp", "replay": 0},
    "fisher": {"anchor": "fisher", "replay": 0},
    "replay": {"anchor": "none"},
}
BLUR, NOISE = 0.8, 0.015
STRENGTHS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75)
LEAST_DECLINE = 1 / 3


def rescanned(image, strength, chance):
    """A gamma (one for each colour), a pale veil of that strength, blur, noise and JPEG."""
    pixels = np.asarray(image, float) / 255
    exponents = np.array([0.8, 1.15, 0.9]) if pixels.ndim == 3 else 0.8
    pixels = 1 - (1 - pixels**exponents) * (1 - strength)
    pixels = ndimage.gaussian_filter(pixels, BLUR, axes=(0, 1))
    pixels = pixels + chance.normal(0, NOISE, pixels.shape)
    compressed = io.BytesIO()
    Image.fromarray((pixels.clip(0, 1) * 255).round().astype(np.uint8)).save(
        compressed, "JPEG", quality=85
    )
    return compressed.getvalue()


def write_rescanned(subject, rows, folder, strength):
    (folder / "images").mkdir(parents=True, exist_ok=True)
    chance = np.random.default_rng(len(rows))
    for row in rows:
        image = Image.open(subject.pack / row["file"])
        image = image.convert("RGB" if subject.name == "histology" else "L")
        image = image.resize(subject.card.input.size[::-1], Image.BILINEAR)
        (folder / row["file"]).write_bytes(rescanned(image, strength, chance))


def new_scanner(subject, folder):
    if not (folder / "labels.csv").exists():
        mark = lambda at: subject.exam(at, subject.new).mark(subject.weights, subject.card)  # noqa: E731
        baseline = mark(subject.pack)
        for strength in STRENGTHS:
            write_rescanned(subject, subject.new, folder, strength)
            if mark(folder) <= (1 - LEAST_DECLINE) * baseline:
                break
        print(f"The new scanner has a strength of {strength}.")
        write_rescanned(subject, subject.test, folder, strength)
        rows = (*subject.new, *subject.test)
        write_table(
            folder / "labels.csv",
            [{at: row[at] for at in row if at != "lung_mask"} for row in rows],
        )
    return folder


def trial(make_setup, exams, way, seed):
    with lesson_of(make_setup(seed=seed, **WAYS[way])) as lesson:
        if way in ("default", "replay"):
            made = repaired(lesson, REMEDIES if way == "default" else ("fine_tuning",))
        else:
            shorter = lesson.settings.model_copy(
                update={"steps": lesson.settings.steps // 2, "checks": 1}
            )
            made = fine_tuned(replace(lesson, settings=shorter))
        return {name: exam.mark(*made[:2]) for name, exam in exams.items()} | {"by": made[2]}


def main(folder, kind, ways):
    ledger = Ledger(folder / "after-decline" / kind)
    with Session(folder / "workspace", assistant="none") as session:
        subject = {"histology": histology, "ct": ct}.get(kind, radiographs)(session, folder)
        pack = SHARED / "data/cxr-pneumonia-cropped"
        pack = pack if kind == "cropped" else new_scanner(subject, folder / f"new-{kind}")
        add_data(session, f"new-{kind}", pack)
        names = {"model": subject.name, "data": subject.name, "new_data": f"new-{kind}"}
        make_setup = partial(setup_of, session, **names, new_cases=NEW_CASES)
        setup = make_setup()
        for part in setup.parts:
            print(part.population, part.role, part.studies)
        print(f"{setup.settings.steps} steps of {setup.settings.batch_size} images")
        held_out = {case.file for case in setup.tests[-1].selection.cases}
        tested = [row for row in rows_of(pack) if row["file"] in held_out]
        exams = {"old": subject.exam(), "new": subject.exam(pack, tested)}
        before = {name: exam.mark(subject.weights, subject.card) for name, exam in exams.items()}
        print("Before:", {name: round(100 * value, 1) for name, value in before.items()})
        for way in ways:
            runs = [
                ledger.run(f"{way}-{seed}", partial(trial, make_setup, exams, way, seed))
                for seed in SEEDS
            ]
            if all(runs):
                cells = (f"{name} {spread([run[name] for run in runs])}" for name in exams)
                print(way, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:] or list(WAYS))
