"""How often the gate accepts each kind of candidate, by simulation on scores.

python tests/benchmarks/gate.py
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from overread.domain.gate import GateCriteria
from overread.jobs.gate_orders import Tested
from overread.repair.gate_changes import DECISIONS, Measuring
from overread.repair.gate_checks import forgetting_check, gain_check
from overread.repair.gate_verdict import verdict_of
from support.builders import card
from support.gates import draw, scored

ON_OLD, ON_NEW = (0.92, 0.92), (0.80, 0.70)
"""The original's sensitivity and specificity."""
CANDIDATES = {
    "equal": (ON_OLD, ON_NEW),
    "worse by 5 on the new": (ON_OLD, (0.75, 0.65)),
    "better by 15, forgets 5": ((0.87, 0.87), (0.90, 0.90)),
    "better by 15, misses 10 more": ((0.82, 0.99), (0.90, 0.90)),
    "better by 5": (ON_OLD, (0.85, 0.75)),
    "better by 15": (ON_OLD, (0.90, 0.90)),
}
SIZES = (60, 200, 600)
PREVALENCE = 0.4


def trial(generator, size, rates, resamples):
    """The verdict, and whether the gain's interval holds the true gain."""
    changes = []
    for population, before, after in (("new", ON_NEW, rates[1]), ("old", ON_OLD, rates[0])):
        truth = (generator.random(size) < PREVALENCE).astype(int)
        tested = scored(population, truth, *draw(generator, truth, before, after))
        seed = int(generator.integers(2**32))
        changes += Measuring((card(), card()), tested, seed, resamples).changes(DECISIONS)
    checks = [check(changes, GateCriteria()).check for check in (gain_check, forgetting_check)]
    gain = changes[0].change
    return verdict_of(checks), gain.low <= np.mean(rates[1]) - np.mean(ON_NEW) <= gain.high


def multi_label_coverage(trials, resamples):
    """Of the mean over fourteen findings, each in a twentieth of 400 studies: of the candidate's
    balanced accuracy, and of its change."""
    generator, covered = np.random.default_rng(1), np.zeros(2)
    model, rates = card("multilabel", tuple("abcdefghijklmn")), (0.85, 0.85)
    for seed in range(trials):
        truth = (generator.random((400, 14)) < 0.05).astype(int)
        by_finding = np.array([draw(generator, column, ON_OLD, rates) for column in truth.T])
        before, after = np.moveaxis(by_finding, 0, -1)
        tested = Tested("old", "site", None, (before, after), truth, np.arange(400))
        mean = Measuring((model, model), tested, seed, resamples).changes(DECISIONS[:1])[0]
        truths = (mean.after, rates[0]), (mean.change, rates[0] - ON_OLD[0])
        covered += [found.low <= value <= found.high for found, value in truths]
    return covered / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--resamples", type=int, default=1000)
    options = parser.parse_args()
    generator, covered = np.random.default_rng(0), Counter()
    print("Accepted / rejected, of", options.trials, "trials at", *SIZES, "studies")
    for name, rates in CANDIDATES.items():
        cells = []
        for size in SIZES:
            runs = [trial(generator, size, rates, options.resamples) for _ in range(options.trials)]
            verdicts = Counter(verdict for verdict, _ in runs)
            covered[size] += sum(holds for _, holds in runs)
            shares = (verdicts[at] / options.trials for at in ("accepted", "rejected"))
            cells.append(" / ".join(f"{share:.1%}" for share in shares))
        print(f"| {name} |", " | ".join(cells), "|")
    total = options.trials * len(CANDIDATES)
    print("| Coverage |", " | ".join(f"{covered[at] / total:.1%}" for at in SIZES), "|")
    level, change = multi_label_coverage(options.trials, options.resamples)
    print(f"Coverage over 14 rare findings: {level:.1%} for the mean, {change:.1%} for its change")


if __name__ == "__main__":
    main()
