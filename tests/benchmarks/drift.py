"""False alarms and detection of `drift` on real radiographs, with each kind of features.

python tests/benchmarks/drift.py [shifts|alarms] [--runs 160] [--seed 2] [--keep FOLDER]
"""

import argparse
import pickle
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[1]))

from overread import Session
from overread.drift.comparison import compare
from overread.drift.headers import header_measures
from overread.jobs.drift_orders import DescribeImages, EmbedImages
from overread.jobs.job import Job
from overread.operations.drifting.score_measures import scores_beside_features
from support.shared import SHARED

PACKS = ("cxr-pneumonia", "cxr-pneumonia-cropped", "cxr-nih", "ct-lung")
KINDS = ("model", "generic")
METHODS = (*KINDS, "both")
SPOILT = {
    "inverted": ImageOps.invert,
    "turned by 90 degrees": lambda image: image.rotate(90, expand=True),
    "upside down": lambda image: image.rotate(180),
}
SIDE, PLANTED, SHOWN = 300, 3, 12


class Library:
    """Every image, described once by each method."""

    def __init__(self, folder):
        if not (kept := folder / "described.pickle").exists():
            kept.write_bytes(pickle.dumps(_describe_all(folder)))
        self.card, self.cases, self.described = pickle.loads(kept.read_bytes())
        pneumonia = self.cases["cxr-pneumonia"]
        self.cases["source"] = [at for at in pneumonia if at.split in ("train", "val", "audit")]
        for split in ("train", "audit", "test"):
            self.cases[split] = [at for at in pneumonia if at.split == split]

    def compare(self, method, reference, current, seed):
        cases = [*reference, *current]
        own = {kind: [self.described[kind][at.image.sha256] for at in cases] for kind in KINDS}
        measures = [
            *header_measures([at.image for at in cases], [{}] * len(cases)),
            *scores_beside_features(self.card, own["model"]),
        ]
        features = {
            kind: [np.array(group) for group in zip(*(at.features for at in rows), strict=True)]
            for kind, rows in own.items()
            if method in (kind, "both")
        }
        return compare(cases, np.arange(len(cases)) >= len(reference), features, measures, seed)


def _describe_all(folder):
    with Session(folder / "workspace") as session:
        workspace, workers = session._engine.workspace, session._engine.workers
        session.run("model add", file=SHARED / "models/pneumonia-resnet18.pth", name="model")
        for pack in PACKS:
            root = SHARED / "data" / pack
            session.run("data add", folder=root, name=pack, labels=root / "labels.csv")
        audit = [at for at in workspace.datasets.cases(PACKS[0]) if at.split == "audit"]
        for name, spoil in SPOILT.items():
            (folder / name).mkdir()
            for case in audit[::8]:
                image = Image.open(SHARED / "data" / PACKS[0] / case.file).convert("L")
                spoil(image).save(folder / name / f"{name} {Path(case.file).stem}.png")
            session.run("data add", folder=folder / name, name=name)
        cases = {at.name: workspace.datasets.cases(at.name) for at in workspace.datasets.all()}
        sources = tuple(
            case.source(at.folder) for at in workspace.datasets.all() for case in cases[at.name]
        )
        model = workspace.tools.get("model")
        orders = (EmbedImages(model, sources, "cpu"), DescribeImages(sources))
        described = {
            method: {at.image: at for at in workers.stream(order, Job())}
            for method, order in zip(KINDS, orders, strict=True)
        }
    return model.card, cases, described


def halves(cases, chance, size=SIDE):
    """Two sets of `size` images that share no patient."""
    by_patient = defaultdict(list)
    for case in cases:
        by_patient[case.patient].append(case)
    patients = chance.permutation(list(by_patient))
    return [
        [c for at in part for c in by_patient[at]][:size] for part in np.array_split(patients, 2)
    ]


def some(cases, chance, size):
    return [cases[at] for at in chance.choice(len(cases), size, replace=False)]


def by_images(result):
    return any(at.outcome == "changed" and at.aspect == "images" for at in result.differences)


def rate(hits):
    low, high = stats.binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


def false_alarms(library, runs, seed):
    for source, size in (("source", SIDE), ("source", 60), ("cxr-nih", SIDE)):
        for method in ("generic", "both"):
            chance = np.random.default_rng(seed)
            results = [
                library.compare(method, *halves(library.cases[source], chance, size), run)
                for run in range(runs)
            ]
            alarms = rate([at.verdict == "changed" for at in results])
            images = rate([by_images(at) for at in results])
            print(f"False alarms, {source}, {size} a side, {method}: {alarms}; by images {images}")


def real_shifts(library, seed):
    for current in ("audit", "test", "cxr-pneumonia-cropped", "cxr-nih"):
        for method in METHODS:
            result = library.compare(method, library.cases["train"], library.cases[current], seed)
            found = [
                f"{at.measure} {at.effect:.2f}"
                for at in result.differences
                if at.outcome == "changed"
            ]
            print(f"train against {current}, {method}: {result.verdict}; {', '.join(found)}")


def admixtures(library, runs, seed):
    for foreign in ("cxr-pneumonia-cropped", "cxr-nih", "ct-lung"):
        for share in (0.05, 0.1):
            figures = []
            for method in METHODS:
                chance, hits = np.random.default_rng(seed), []
                for run in range(runs):
                    reference, current = halves(library.cases["source"], chance)
                    strangers = some(library.cases[foreign], chance, round(share * SIDE))
                    mixed = current[len(strangers) :] + strangers
                    hits.append(by_images(library.compare(method, reference, mixed, run)))
                figures.append(f"{method} {np.mean(hits):.0%}")
            print(f"{share:.0%} of {foreign}, caught by images alone: {', '.join(figures)}")


def planted(library, runs, seed):
    for odd in (*SPOILT, "ct-lung"):
        figures = []
        for method in METHODS:
            chance, hits = np.random.default_rng(seed), []
            for run in range(runs):
                reference = halves(library.cases["train"], chance)[0]
                strangers = some(library.cases[odd], chance, PLANTED)
                current = some(library.cases["audit"], chance, SIDE - PLANTED) + strangers
                shown = {
                    at.pseudonym for at in library.compare(method, reference, current, run).unusual
                }
                hits += [case.pseudonym in shown for case in strangers]
            figures.append(f"{method} {np.mean(hits):.0%}")
        print(f"Planted, {odd}, among the {SHOWN} shown of {SIDE}: {', '.join(figures)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("shifts", "alarms"))
    parser.add_argument("--runs", type=int, default=160)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the features between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(options.keep or Path(scratch))
    if options.part != "alarms":
        real_shifts(library, options.seed)
        planted(library, options.runs // 8, options.seed)
        admixtures(library, options.runs // 8, options.seed)
    if options.part != "shifts":
        false_alarms(library, options.runs, options.seed)


if __name__ == "__main__":
    main()
