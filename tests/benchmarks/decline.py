"""How often the decline test fires, and how often a review's intervals hold the truth.

python tests/benchmarks/decline.py [alarms|power|coverage|detectable] [--runs N] [--seed N]
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from overread.decline.comparison import compare, verdict_of
from overread.metrics.weighted_measures import estimate_of, measure
from overread.metrics.weighted_sample import BY_TRUTH, Studies, sample_of
from support.labelled import reviewed, simulate

POPULATION = 5000


def complete(size=200, **settings):
    return lambda chance, first: simulate(chance, size, first_patient=first, **settings)


def review(flagged, unflagged, **settings):
    whole = complete(POPULATION, **settings)
    return lambda chance, first: reviewed(chance, whole(chance, first), flagged, unflagged)


def enriched(ill, well, **settings):
    def make(chance, first):
        studies = simulate(chance, POPULATION, first_patient=first, **settings)
        chosen = reviewed(chance, replace(studies, flag=studies.truth), ill, well)
        return replace(studies, truth=chosen.truth, chosen_by=np.full(POPULATION, BY_TRUTH))

    return make


def same(make, findings=1):
    return [(make, make)] * findings


def classes(number, size=200):
    """One of several classes in each study, called by the highest score. The first maker draws."""
    shares, latest = np.geomspace(1, 8, number), {}

    def maker(own):
        def make(chance, first):
            if own == 0:
                truth = chance.choice(number, size, p=shares / shares.sum())
                scores = chance.normal(size=(size, number)) + 2.5 * np.eye(number)[truth]
                latest.update(truth=truth, scores=scores)
            return Studies.build(
                flag=latest["scores"].argmax(1) == own,
                score=latest["scores"][:, own],
                patient=first + np.arange(size),
                truth=latest["truth"] == own,
            )

        return make

    return [(maker(own),) * 2 for own in range(number)]


def fall(size=200, others=0, scores=True):
    def make(sensitivity):
        def studies(chance, first):
            made = complete(size, positives=100, sensitivity=sensitivity)(chance, first)
            return made if scores else replace(made, score=np.full(size, np.nan))

        return studies

    return [(make(0.85), make(0.6)), *same(make(0.85), others)]


UNCHANGED = {
    **{f"prevalence {at:.0%}": same(complete(prevalence=at)) for at in (0.05, 0.1, 0.2, 0.5)},
    "prevalence 30% to 10%": [(complete(prevalence=0.3), complete(prevalence=0.1))],
    "reference of 5,000": [(complete(5000, prevalence=0.1), complete(prevalence=0.1))],
    "three studies a patient": same(complete(prevalence=0.3, repeats=3)),
    "14 findings, prevalence 2% to 40%": [
        pair for at in np.geomspace(0.02, 0.4, 14) for pair in same(complete(prevalence=at))
    ],
    "3 exclusive classes": classes(3),
    "7 exclusive classes": classes(7),
    "14 findings, three studies a patient": same(complete(repeats=3), 14),
    "review of 100 + 100, prevalence 5%": same(review(100, 100, prevalence=0.05)),
    "review of 50 + 150, prevalence 20%": same(review(50, 150)),
    "review of 50 + 150, three studies a patient": same(review(50, 150, repeats=3)),
    "review of 150 + 50, then of 50 + 150": [(review(150, 50), review(50, 150))],
    "review of 100 + 100, then every study": [(review(100, 100), complete(5000))],
    "every study, then review of 100 + 100": [(complete(5000), review(100, 100))],
    "14 findings, review of 100 + 100": same(review(100, 100, prevalence=0.1), 14),
    "chosen by truth, 100 + 100, then 50 + 150": [(enriched(100, 100), enriched(50, 150))],
}
FALLEN = {
    "100 positives of 200": fall(),
    "the same, flags without scores": fall(scores=False),
    "100 positives of 1,000": fall(1000),
    "one finding of 14": fall(others=13),
    "review of 100 + 400, prevalence 20%": [(review(100, 400), review(100, 400, sensitivity=0.6))],
    "review of 50 + 150, prevalence 5%": [
        (review(50, 150, prevalence=0.05), review(50, 150, prevalence=0.05, sensitivity=0.6))
    ],
}


def five_percent_rule(sets):
    """Any of sensitivity, specificity, PPV, F1 or accuracy down by 5% of itself, as counted."""

    def counted(sample):
        truth, flag = sample.studies.truth, sample.studies.flag
        cleared, false, missed, caught = np.bincount(2 * truth + flag, minlength=4)
        tops = np.array([caught, cleared, caught, 2 * caught, caught + cleared])
        others = np.array([missed, false, false, missed + false, missed + false])
        return tops / np.where(tops + others > 0, tops + others, np.nan)

    return any((counted(new) < 0.95 * counted(old)).any() for old, new in sets.values())


def drawn(chance, findings):
    """The makers run for all of the reference, then for all of the current set."""
    before = [sample_of(make(chance, 0)) for make, _ in findings]
    after = [sample_of(make(chance, POPULATION)) for _, make in findings]
    return {str(at): pair for at, pair in enumerate(zip(before, after, strict=True))}


def firing(scenarios, runs, seed):
    print(f"{'':<46}{'Overread':>10}{'5% rule':>10}")
    for number, (name, findings) in enumerate(scenarios.items()):
        chance, fired = np.random.default_rng([seed, number]), np.zeros(2)
        for _ in range(runs):
            sets = drawn(chance, findings)
            fired += verdict_of(compare(sets)) == "declined", five_percent_rule(sets)
        print(f"{name:<46}{fired[0] / runs:>10.1%}{fired[1] / runs:>10.1%}", flush=True)


def coverage(runs, seed):
    metrics = ("sensitivity", "specificity", "ppv", "prevalence", "missed")
    print(f"{'':<32}{'no miss':>9}", *(f"{name:>12}" for name in metrics))
    designs = [(0.01, 50, 150, 1), (0.05, 50, 150, 1), (0.05, 10, 30, 1), (0.15, 50, 150, 1)]
    for prevalence, flagged, unflagged, repeats in (
        *designs,
        (0.3, 100, 400, 1),
        (0.15, 50, 150, 3),
    ):
        chance, caught = np.random.default_rng([seed, flagged, repeats]), 0.85 * prevalence
        ppv = caught / (caught + 0.1 * (1 - prevalence))
        truths = (0.85, 0.9, ppv, prevalence, prevalence - caught)
        make = review(flagged, unflagged, prevalence=prevalence, repeats=repeats)
        held, no_miss = np.full((runs, len(metrics)), np.nan), 0
        for run in range(runs):
            sample = sample_of(make(chance, 0))
            no_miss += not (sample.studies.truth > sample.studies.flag).any()
            for at, (metric, truth) in enumerate(zip(metrics, truths, strict=True)):
                if (found := estimate_of(measure(sample, metric))).value is not None:
                    held[run, at] = found.low <= truth <= found.high
        name = f"{prevalence:.0%}, {flagged} + {unflagged}, {repeats} a patient"
        print(f"{name:<32}{no_miss / runs:>9.0%}", *(f"{at:>12.1%}" for at in np.nanmean(held, 0)))


def detectable(runs, seed):
    """Is a fall of the size that a run calls detectable caught about four times in five?"""
    designs = {
        "100 positives of 200": partial(complete, positives=100),
        "40 positives of 200": partial(complete, positives=40),
        "600 studies, three a patient": partial(complete, 600, repeats=3),
        "review of 100 + 400, prevalence 20%": partial(review, 100, 400),
        "review of 50 + 150, prevalence 20%": partial(review, 50, 150),
    }
    print(f"{'':<40}{'sensitivity: stated, caught':>30}{'specificity: stated, caught':>30}")
    for number, (name, design) in enumerate(designs.items()):
        chance, cells = np.random.default_rng([seed, number]), []
        unchanged = [compare(drawn(chance, same(design()))) for _ in range(runs)]
        for row, (metric, usual) in enumerate({"sensitivity": 0.85, "specificity": 0.9}.items()):
            stated = np.median([rows[row].detectable_fall or usual for rows in unchanged])
            fallen = [(design(), design(**{metric: usual - stated}))]
            verdicts = [compare(drawn(chance, fallen))[row].verdict for _ in range(runs)]
            cells.append(f"{stated:>22.1%}{verdicts.count('declined') / runs:>8.1%}")
        print(f"{name:<40}{''.join(cells)}", flush=True)


PARTS = {
    "alarms": lambda runs, seed: firing(UNCHANGED, runs, seed),
    "power": lambda runs, seed: firing(FALLEN, runs, seed),
    "coverage": coverage,
    "detectable": detectable,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=7741)
    arguments = parser.parse_args()
    for title in [arguments.part] if arguments.part else PARTS:
        print(f"\n{title.capitalize()}, {arguments.runs:,} runs each")
        PARTS[title](arguments.runs, arguments.seed)
