"""How often a tool at the bar passes, and whether intervals and numbers needed keep their word.

python tests/benchmarks/acceptance.py [RUNS] [SEED]
"""

import sys
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from scipy.stats import norm

from overread.acceptance import judging
from overread.acceptance.cases import Cases, cases_of
from overread.acceptance.comparison import adjusted, differences
from overread.acceptance.figures import Figures, resampling_of
from overread.acceptance.local import local_figures
from overread.domain.criteria import Criterion
from overread.domain.results import Labels, Results
from overread.metrics.resampling import Resampling

SPECIFICITY = 0.9
PREVALENCE = 0.02
DESIGNS = {"one study a patient": 1, "four studies a patient, correlation 0.5": 4}
SAMPLINGS = {
    "a fifth at random": (lambda truth, flag: 0.2, "flag"),
    "every flag, a tenth of the rest": (lambda truth, flag: np.where(flag, 1, 0.1), "flag"),
    "every flag, half of the rest": (lambda truth, flag: np.where(flag, 1, 0.5), "flag"),
    "24% of flags, 20% of the rest": (lambda truth, flag: np.where(flag, 0.24, 0.2), "flag"),
    "half of cases, 5% of the rest": (lambda truth, flag: np.where(truth, 0.5, 0.05), "truth"),
}


def noise(generator, size, studies):
    shared = np.repeat(generator.normal(size=-(-size // studies)), studies)[:size]
    return (shared + generator.normal(size=size)) / 2**0.5


def cases(truth, scores, studies):
    said = Results.build(flag=scores >= norm.ppf(SPECIFICITY), score=scores)
    patients = np.arange(len(truth)) // studies
    return Cases("finding", truth.astype(int), said, patients, False, np.zeros(0, bool))


def sample(generator, metric, value, positives, studies):
    """As many negatives as positives, from a tool whose metric is truly this value."""
    gap = norm.ppf(value) * 2**0.5 if metric == "auroc" else norm.ppf([value, SPECIFICITY]).sum()
    positives += -positives % studies
    truth = np.arange(2 * positives) < positives
    drawn = cases(truth, gap * truth + noise(generator, len(truth), studies), studies)
    # A plain share draws nothing, and the weights are most of the time taken.
    return Figures(drawn, resampling_of(drawn) if metric != "sensitivity" else None)


def check(figures, metric, bar):
    criterion = Criterion(metric=metric, comparator=">=", bar=bar)
    return judging.judge(criterion, figures, local_figures(figures, None, None))


def at_the_bar(generator, runs):
    print("Metric, bar | positives | passes at the bar | 2 points under | fails at it | coverage")
    for design, studies in DESIGNS.items():
        print(design)
        for metric, bar in (("sensitivity", 0.85), ("sensitivity", 0.95), ("auroc", 0.9)):
            for positives in (20, 48, 200):
                at, under = (
                    [
                        check(sample(generator, metric, value, positives, studies), metric, bar)
                        for _ in range(runs if metric == "auroc" else 4 * runs)
                    ]
                    for value in (bar, bar - 0.02)
                )
                shares = (
                    np.mean([each.verdict == "pass" for each in at]),
                    np.mean([each.verdict == "pass" for each in under]),
                    np.mean([each.verdict == "fail" for each in at]),
                    np.mean([each.low <= bar <= each.high for each in at]),
                )
                print(f"  {metric} {bar} | {positives} |", " | ".join(f"{x:.1%}" for x in shares))


def numbers_needed(generator, runs):
    """After an inconclusive pilot, a new sample of the advised size from the measured value."""
    print("Passes at the advised size, where 80% is promised")
    for design, studies in DESIGNS.items():
        for metric, value, bar in (("sensitivity", 0.92, 0.85), ("auroc", 0.94, 0.9)):
            passed = []
            while len(passed) < runs // 2:
                pilot = check(sample(generator, metric, value, 48, studies), metric, bar)
                if pilot.expected == "pass" and pilot.positives_needed < 1000:
                    truth = min(pilot.value, 1 - 1e-9)
                    again = sample(generator, metric, truth, pilot.positives_needed, studies)
                    passed.append(check(again, metric, bar).verdict == "pass")
            print(f"  {design}, {metric}: {np.mean(passed):.1%}")


def local_and_paired(generator, runs):
    true_ppv = 0.85 * PREVALENCE / (0.85 * PREVALENCE + (1 - SPECIFICITY) * (1 - PREVALENCE))
    truth, gap = np.arange(200) < 100, norm.ppf([0.85, SPECIFICITY]).sum()
    print("100 positives and 100 negatives; two equally good versions, correlation 0.7")
    for design, studies in DESIGNS.items():
        ppv, zero, differs = [], [], []
        for _ in range(runs):
            shared = gap * truth + 0.7**0.5 * noise(generator, 200, studies)
            one, two = (
                cases(truth, shared + 0.3**0.5 * noise(generator, 200, studies), studies)
                for _ in range(2)
            )
            figures = Figures(one, resampling_of(one))
            local = local_figures(figures, PREVALENCE, None).ppv
            found = adjusted(list(differences(figures, two)))
            ppv.append(local.low <= true_ppv <= local.high)
            zero.append([each.change.low <= 0 <= each.change.high for each in found])
            differs.append(any(each.outcome in ("better", "worse") for each in found))
        print(
            f"  {design}: coverage of PPV at 2% {np.mean(ppv):.1%}; of the paired sensitivity, "
            f"specificity and AUROC {np.round(100 * np.mean(zero, axis=0), 1)}%; "
            f"any called better or worse {np.mean(differs):.1%}"
        )


def chosen_samples(generator, runs):
    """5,000 studies at 10% prevalence, from a tool whose sensitivity is at a bar or well over."""
    names = {"accession": [f"A{at}" for at in range(5000)], "finding": ["finding"] * 5000}
    unlabelled = Results.build(**names)
    criterion = Criterion(metric="sensitivity", comparator=">=", bar=0.8)
    print("Design, --chosen-by | passes at the bar of 80% | passes at 95% | coverage at the bar")
    for design, (chosen, stated) in SAMPLINGS.items():
        for chosen_by in (None, stated):
            checks = {0.8: [], 0.95: []}
            for value, _ in product(checks, range(runs // 2)):
                truth = generator.random(5000) < 0.1
                flag = generator.random(5000) < np.where(truth, value, 1 - SPECIFICITY)
                read = generator.random(5000) < chosen(truth, flag)
                results = replace(unlabelled, flag=flag.astype(np.int8))
                labels = Labels.build(
                    accession=results.accession, finding=results.finding, value=truth
                )
                drawn = cases_of("finding", labels[read], results, chosen_by)
                figures = Figures(drawn, Resampling(drawn.patients, 0, 0))
                checks[value].append(
                    judging.judge(criterion, figures, local_figures(figures, None, None))
                )
            passes = [np.mean([at.verdict == "pass" for at in each]) for each in checks.values()]
            held = [at.low <= 0.8 <= at.high for at in checks[0.8] if at.value is not None]
            coverage = f"{np.mean(held):.1%} of {len(held)}" if held else "withheld"
            print(f"  {design}, {chosen_by} | {passes[0]:.1%} | {passes[1]:.1%} | {coverage}")


if __name__ == "__main__":
    runs, seed = (*map(int, sys.argv[1:]), *(1000, 2027)[len(sys.argv) - 1 :])
    # The same few shares recur, and the search for each is most of the time taken.
    judging.cases_for_share = cache(judging.cases_for_share)
    for part in (at_the_bar, numbers_needed, local_and_paired, chosen_samples):
        part(np.random.default_rng(seed), runs)
