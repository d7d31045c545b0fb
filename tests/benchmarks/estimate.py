"""How far `estimate` is from the truth, on real scores: without a shift, and under real ones.

python tests/benchmarks/estimate.py [--runs 10] [--seed 1]
"""

import argparse
import sys
from collections import defaultdict
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

sys.path.insert(0, str(Path(__file__).parents[1]))

from overread.domain.date_range import DateRange
from overread.domain.results import Labels, Results
from overread.drift.trust import estimate_finding
from support.shared import SHARED

LABELLED_ON, JUDGED_ON = date(2024, 1, 15), date(2024, 2, 15)
FIGURES = ("sensitivity", "specificity", "ppv", "missed")


def estimate(table, labelled, judged, *, vouched=False):
    """`table` has score, flag, truth and patient_id. The judged rows' truth is withheld."""
    rows = pd.concat([table[labelled], table[judged]])
    names = [str(at) for at in range(len(rows))]
    known = int(labelled.sum())
    results = Results.build(
        accession=names,
        finding=["finding"] * len(rows),
        day=np.where(np.arange(len(rows)) < known, LABELLED_ON.toordinal(), JUDGED_ON.toordinal()),
        score=rows.score,
        flag=rows.flag,
        patient_id=rows.patient_id,
    )
    labels = Labels.build(
        accession=names[:known], finding=["finding"] * known, value=rows.truth[:known]
    )
    return estimate_finding(results, results, labels, DateRange(first=JUDGED_ON), vouched)


def truth_of(rows):
    (clear, false), (missed, caught) = confusion_matrix(rows.truth, rows.flag, labels=[0, 1])
    rates = (caught / (caught + missed), clear / (clear + false), caught / max(caught + false, 1))
    return dict(zip(FIGURES, (*rates, missed), strict=True))


def chexnet():
    folder = SHARED / "data/chexnet-scores"
    labels = pd.read_csv(folder / "labels.csv")
    both = labels.merge(
        pd.read_csv(folder / "predictions.csv"), left_on="file", right_on="Image Index"
    )
    for column in both.filter(like="prob_"):
        score, truth = both[column], both[column.removeprefix("prob_")]
        # It has no deployed threshold, so it flags twice as many studies as have the finding.
        flag = score >= score.quantile(1 - 2 * truth.mean())
        yield both[["patient_id", "view"]].assign(score=score, truth=truth, flag=flag.astype(int))


def by_patient_split(runs, seed):
    designs = {
        "fitted on half of the patients": (0.5, False, None),
        "fitted on a tenth": (0.1, False, None),
        "vouched for, with no labels": (0, True, None),
        "fitted on PA films, judged on AP": (0.5, False, ("PA", "AP")),
    }
    for name, (share, vouched, views) in designs.items():
        chance, errors, covered, tried = (
            np.random.default_rng(seed),
            defaultdict(list),
            defaultdict(list),
            0,
        )
        for table in chexnet():
            for _ in range(runs):
                lot = chance.random(table.patient_id.max() + 1)[table.patient_id]
                labelled, judged = lot < share, lot >= 0.5
                if views:
                    labelled, judged = (
                        labelled & (table.view == views[0]),
                        judged & (table.view == views[1]),
                    )
                tried += 1
                period = estimate(table, labelled, judged, vouched=vouched).period
                if period is None or period.missed.value is None:
                    continue
                for figure, true in truth_of(table[judged]).items():
                    if (found := getattr(period, figure)).value is None:
                        continue
                    errors[figure].append(
                        abs(found.value - true) / (max(true, 1) if figure == "missed" else 1)
                    )
                    covered[figure].append(found.low <= true <= found.high)
        print(f"CheXNet, {name}: estimated {len(errors['missed'])} of {tried}")
        for figure in FIGURES:
            print(
                f"  {figure}: mean absolute error {np.mean(errors[figure]):.1%}, "
                f"interval holds the truth in {np.mean(covered[figure]):.1%}"
            )


def under_a_real_shift():
    table = pd.read_csv(SHARED / "data/cxr-pneumonia/labels.csv").rename(
        columns={"pneumonia": "truth"}
    )
    scores = pd.read_csv(SHARED / "models/pneumonia-resnet18.scores.csv")
    table = table.merge(scores[scores.pack == "cxr-pneumonia"], on="file")
    table = table.assign(score=table.pneumonia, flag=(table.pneumonia >= 0.5).astype(int))
    judged = table.split == "test"
    for name, labelled in (
        ("fitted on audit", table.split == "audit"),
        ("vouched for", judged & False),
    ):
        found = estimate(table, labelled, judged, vouched=not labelled.any())
        print(f"Pneumonia, test split, {name}: {found.not_estimable or found.period.text}")
        print(f"  caution: {found.period and found.period.caution}")
    print("  truth:", {name: round(float(at), 3) for name, at in truth_of(table[judged]).items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    by_patient_split(options.runs, options.seed)
    under_a_real_shift()
