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


if __name__ == "__main__":
    main()
