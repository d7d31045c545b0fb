"""The default audit against the exhaustive one: every radiograph shift, 473 real images.

python tests/benchmarks/early_stopping.py [FOLDER] [ORDERS]

It takes about half an hour on two cores. Given a FOLDER, it keeps its scores there and resumes.
The audit is then replayed on the exhaustive scores with the studies in other random orders.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from audit_job import SHARED, SUBJECT, WEIGHTS, overread

from overread.domain.audit_run import Audit
from overread.store.score_files import unpack_scores
from overread.store.workspace import Workspace

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.builders import analyse_scored, stopped_early

AUDIT = ("audit", *SUBJECT, "--split=audit", "--shift=all", "--assistant=none")


def add_inputs(folder):
    pack = SHARED / "data/cxr-pneumonia"
    if not overread(folder, "list")[0]["datasets"]:
        overread(folder, "model", "add", WEIGHTS, "--name=m")
        overread(folder, "data", "add", pack, "--name=d", "--labels", pack / "labels.csv")


def run(folder, *options):
    answer, seconds = overread(folder, *AUDIT, *options)
    return Audit(**{key: answer[key] for key in Audit.model_fields}), seconds


def verdicts(cells):
    return [cell.verdict for cell in cells]


def agreement(one, other):
    return np.mean(np.array(verdicts(one)) == verdicts(other))


def main(folder, orders=20):
    add_inputs(folder)
    quick, _ = run(folder)
    full, _ = run(folder, "--exhaustive")
    used = quick.provenance.scores_computed + quick.provenance.scores_from_cache
    print(
        f"{len(full.plan.shifts)} shifts, {len(full.cells)} cells:", Counter(verdicts(full.cells))
    )
    print(f"default: {used:,} of {full.provenance.scores_possible:,} scores", end=" ")
    print(f"({used / full.provenance.scores_possible:.1%})")
    print(f"the same verdict in {agreement(quick.cells, full.cells):.1%} of cells")
    pairs = zip(verdicts(full.cells), verdicts(quick.cells), strict=True)
    print("exhaustive, default:", Counter(pair for pair in pairs if pair[0] != pair[1]))
    for options in ((), ("--exhaustive",)):
        for metrics in (("mcc", "brier"), ("auroc", "average_precision", "ece", "f1")):
            again, seconds = run(folder, *options, *(f"--metric={name}" for name in metrics))
            computed = again.provenance.scores_computed
            print(f"repeat {options} with {metrics}: {seconds:.1f} s, {computed} new scores")
    replay(folder, full, int(orders))


def replay(folder, full, orders):
    workspace = Workspace(folder / "work")
    scores, truth = unpack_scores(workspace.blobs.read(full.provenance.scores_sha256))
    patient_of = {case.image.sha256: case.patient for case in workspace.datasets.cases("d")}
    workspace.close()
    patients = np.unique([patient_of[image] for image in scores.images], return_inverse=True)[1]
    card, plan = full.model.card, full.plan.model_copy(update={"metrics": full.plan.metrics[:2]})
    shares, agreements = [], []
    for seed in range(1, orders + 1):
        sampled = stopped_early(card, plan, scores, truth, patients, seed)
        shares.append(np.mean(~np.isnan(sampled.values)))
        cells = analyse_scored(card, plan, sampled, truth, patients).cells
        agreements.append(agreement(cells, full.cells))
    for name, values in (("share of the scores", shares), ("agreement", agreements)):
        print(
            f"{orders} other orders, {name}: mean {np.mean(values):.1%}, "
            f"{min(values):.1%} to {max(values):.1%}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch), *sys.argv[2:])
