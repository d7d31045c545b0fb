"""The search for the worst slice: its false findings, its power, and its cost.

python tests/benchmarks/subgroups.py [null|power|cost] [RUNS]
"""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

from overread.domain.columns import Coded
from overread.domain.plan import AuditPlan
from overread.domain.subgroups import Factor
from overread.subgroups.findings import conclude
from overread.subgroups.grouping import age_bands
from overread.subgroups.outcomes import Outcomes
from overread.subgroups.search import Search

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.builders import card
from support.shared import SHARED
from support.subgrouped import cases, examined

STUDIES = 480
SHARES = {"sex": (0.5, 0.5), "view": (0.6, 0.4), "scanner": (0.5, 0.3, 0.2)}


def factor(name, codes):
    return Factor(name, Coded(codes, "ABCDE"[: codes.max() + 1]))


def usual_factors(generator, patients):
    """Sex, age and scanner belong to the patient, and the view to the study."""
    factors = [age_bands(generator.uniform(18, 90, len(patients))[patients], patients)]
    for name, shares in SHARES.items():
        codes = generator.choice(len(shares), len(patients), p=shares)
        factors.append(factor(name, codes if name == "view" else codes[patients]))
    return factors


def chance_events(generator, patients, rate, correlation, columns=1):
    shared, own = generator.normal(size=(2, len(patients), columns))
    luck = correlation**0.5 * shared[patients] + (1 - correlation) ** 0.5 * own
    return luck < norm.ppf(rate)


def findings(truth, wrong, patients, factors):
    model = card("multilabel", [f"finding {at}" for at in range(truth.shape[1])])
    search = Search(Outcomes(model, 1.0 * (truth ^ wrong), 1 * truth, patients), factors)
    list(search.run())
    return conclude(search, (), AuditPlan()).findings


def null(generator, sizes=(1,), correlation=0.0, prevalence=0.5, labels=1, columns=0, site=False):
    counts = generator.choice(sizes, STUDIES)
    patients = np.repeat(np.arange(STUDIES), counts)[:STUDIES]
    factors = usual_factors(generator, patients)
    for at in range(columns):
        factors.append(factor(f"column {at}", generator.integers(0, 2, STUDIES)[patients]))
    if site:
        factors.append(factor("site", 1 * (counts > 1)[patients]))
    truth = chance_events(generator, patients, prevalence, 0.8, labels)
    wrong = chance_events(generator, patients, 0.12, correlation, labels)
    return findings(truth, wrong, patients, factors)


def real_scores():
    """Each threshold finds 80% of its finding."""
    folder = SHARED / "data/chexnet-scores"
    table = pd.read_csv(folder / "labels.csv")
    names = list(table.columns[1:15])
    said = pd.read_csv(folder / "predictions.csv", index_col=0).loc[table.file]
    scores, truth = said[[f"prob_{name}" for name in names]].to_numpy(), table[names].to_numpy()
    bars = [np.quantile(scores[truth[:, at] == 1, at], 0.2) for at in range(14)]
    return (
        table,
        truth,
        scores,
        card("multilabel", names, thresholds=dict(zip(names, bars, strict=True))),
    )


def real_null(generator, table, truth, scores, model):
    """Real errors of real patients, who are given made-up traits."""
    rows = np.flatnonzero(table.patient_id.isin(generator.choice(table.patient_id.unique(), 300)))
    patients = np.unique(table.patient_id[rows], return_inverse=True)[1]
    wrong = Outcomes(model, scores[rows], None, patients).flagged != truth[rows]
    return findings(truth[rows] == 1, wrong, patients, usual_factors(generator, patients))


NULLS = {
    "one study a patient": {},
    "four a patient, correlation 0.5": {"sizes": (4,), "correlation": 0.5},
    "1 to 20 a patient, all right or all wrong": {"sizes": (1, 1, 1, 2, 5, 20), "correlation": 1},
    "24 patients of 20, correlation 0.5": {"sizes": (20,), "correlation": 0.5},
    "one site has 1 a patient, one 8": {"sizes": (1, 1, 8), "correlation": 0.7, "site": True},
    "14 findings at 3%": {"sizes": (1, 2, 4), "correlation": 0.5, "prevalence": 0.03, "labels": 14},
    "30 more columns": {"sizes": (1, 2, 4), "correlation": 0.5, "columns": 30},
}


def false_findings(generator, runs):
    for name, design in NULLS.items():
        found = sum(bool(null(generator, **design)) for _ in range(runs))
        print(f"{name}: a false finding in {found} of {runs}", flush=True)
    if (SHARED / "data/chexnet-scores").exists():
        real = real_scores()
        found = sum(bool(real_null(generator, *real)) for _ in range(runs))
        print(f"CheXNet, 300 patients with made-up traits: {found} of {runs}")


def planted(generator, groups, missed, size):
    patients = np.arange(STUDIES) // size
    factors = usual_factors(generator, patients)
    chosen = [at.groups.equals(groups[at.name]) for at in factors if at.name in groups]
    truth = chance_events(generator, patients, 0.5, 1)
    rates = np.where(np.all(chosen, axis=0)[:, None] & truth, missed, 0.1)
    return findings(truth, chance_events(generator, patients, rates, 0.5), patients, factors)


def power(generator, runs):
    print("Misses are 10% outside the slice. Any finding / that slice alone, exactly:")
    for groups in ({"sex": "A"}, {"scanner": "C"}, {"sex": "A", "view": "B"}):
        subject = " and ".join(f"{name} {group}" for name, group in groups.items())
        for size in (1, 4):
            shares = []
            for missed in (0.3, 0.5, 0.7):
                found = [planted(generator, groups, missed, size) for _ in range(runs)]
                exact = sum([at.subject for at in each] == [subject] for each in found)
                shares.append(
                    f"{missed:.0%}: {sum(map(bool, found)) / runs:.0%} / {exact / runs:.0%}"
                )
            print(f"  {subject}, {size} a patient. " + "; ".join(shares), flush=True)


def cost(generator, _):
    for studies, labels in ((473, 1), (473, 14), (5000, 14), (50_000, 14)):
        patients = np.arange(studies) // 2
        columns = {name: generator.choice(list("ABC"), studies) for name in (*SHARES, "site")}
        made = cases(patients, age_years=generator.uniform(18, 90, studies), **columns)
        truth = chance_events(generator, patients, 0.1, 0.5, labels)
        scores = norm.cdf(generator.normal(size=truth.shape) + 2 * truth - 1)
        model = card("multilabel", [f"finding {at}" for at in range(labels)])
        start = time.process_time()
        examined(made, truth, scores, model)
        seconds = time.process_time() - start
        tracemalloc.start()
        examined(made, truth, scores, model)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(f"{studies:,} studies, {labels} findings, 5 factors: {seconds:.2f} s, {peak:.0f} MB")


def main():
    parts = {"null": (false_findings, 1000), "power": (power, 200), "cost": (cost, 1)}
    for name in sys.argv[1:2] or parts:
        part, runs = parts[name]
        part(np.random.default_rng(2026), int(sys.argv[2]) if sys.argv[2:] else runs)


if __name__ == "__main__":
    main()
