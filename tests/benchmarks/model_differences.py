"""How often a comparison finds a difference between equal models, and finds a real one.

python tests/benchmarks/model_differences.py [RUNS]
"""

import sys

import numpy as np
from scipy.stats import norm

from overread.domain.comparison import DEFAULT_MARGIN, Calls, PairedCalls
from overread.domain.plan import CLEAN, Condition
from overread.jobs.comparison_orders import CompareCalls
from overread.tasks.comparison import compare_calls

STUDIES = 400
TRUTH = (np.arange(STUDIES) < STUDIES // 2).astype(int)
LEVELS = [CLEAN, *(Condition(shift="rotation", level=at) for at in range(1, 25))]
DESIGNS = {"one study a patient": 1, "four studies a patient": 4}


def noise(generator, studies, rows=1):
    """Half of its variance belongs to the patient."""
    shared = np.repeat(generator.normal(size=(rows, STUDIES // studies)), studies, axis=1)
    return (shared + generator.normal(size=(rows, STUDIES))) / 2**0.5


def compare(generator, studies, sensitivities, conditions):
    """Half of a score's variance is common to the models; specificity is 85% for both."""
    common, calls = noise(generator, studies), []
    for sensitivity in sensitivities:
        own = (noise(generator, studies) + noise(generator, studies, len(conditions))) / 2**0.5
        means = np.where(TRUTH, norm.ppf(sensitivity), -norm.ppf(0.85))
        scores = (common + own) / 2**0.5 + means
        calls.append(Calls(scores > 0, scores[0]))
    pairs, patients = (PairedCalls("finding", TRUTH, *calls),), np.arange(STUDIES) // studies
    seed = int(generator.integers(2**32))
    # The exact tests draw nothing, so a long plan can do with few draws.
    draws = 20 if conditions[1:] else 2000
    plan = dict.fromkeys(conditions, True)
    *_, judged = compare_calls(CompareCalls(pairs, plan, patients, DEFAULT_MARGIN, seed, draws))
    return judged.cells


def main():
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    generator = np.random.default_rng(2026)
    for design, studies in DESIGNS.items():
        print(f"{STUDIES} studies, half with the finding, {design}")
        false = 0
        for _ in range(runs // 2):
            cells = compare(generator, studies, (0.85, 0.85), LEVELS)
            verdicts = {each.verdict for cell in cells for each in cell.errors}
            false += bool(verdicts & {"a_better", "b_better"})
        print(f"  equal models, 24 levels: a false difference in {false} of {runs // 2}")
        for a, b in ((0.9, 0.85), (0.9, 0.75), (0.99, 0.94)):
            cells = [compare(generator, studies, (a, b), [CLEAN])[0] for _ in range(runs)]
            found = [cell.of("sensitivity") for cell in cells]
            covered = np.mean([at.difference.low <= a - b <= at.difference.high for at in found])
            shown, alike = (
                np.mean([at.verdict == word for at in found]) for word in ("a_better", "similar")
            )
            print(
                f"  sensitivity {a} against {b}, {runs} runs: covered {covered:.1%}, "
                f"shown {shown:.1%}, called alike {alike:.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
