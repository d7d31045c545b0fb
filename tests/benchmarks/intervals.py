"""How often the 95% intervals hold the truth, and how often an unchanged model gets a finding.

python tests/benchmarks/intervals.py coverage|stopping|findings [RUNS]
"""

import sys
from pathlib import Path

import numpy as np
from scipy.stats import norm

from overread.domain.plan import Condition
from overread.metrics.draws import Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.resampling import Resampling

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.builders import analyse

CASES = 200
TRUTH = np.arange(CASES) < CASES // 2
DESIGNS = {"one image a patient": 1, "four images a patient, correlation 0.5": 4}
FALLS = (0, 0.02, 0.05, 0.08, 0.12, 0.15, 0.2, 0.3, 0.5)


def noise(generator, images, cases=CASES):
    shared = np.repeat(generator.normal(size=cases // images), images)
    return (shared + generator.normal(size=cases)) / 2**0.5


def coverage(generator, images, runs=2000):
    for metric in ("sensitivity", "specificity", "auroc"):
        for true_value in (0.85, 0.99):
            gap = norm.ppf(true_value) * (2**0.5 if metric == "auroc" else 2)
            covered = 0
            for run in range(runs):
                scores = norm.cdf(noise(generator, images) + gap * (TRUTH - 0.5))
                resampling = Resampling(np.arange(CASES) // images, run, 2000)
                sample = Sample.of_finding(np.arange(CASES), TRUTH, scores >= 0.5, scores)
                result = estimate(Measurer(sample, resampling).draws(metric), resampling)
                covered += result.low <= true_value <= result.high
            print(f"  {metric} {true_value}: covered in {covered / runs:.1%} of {runs}")


def stopping(generator, images, runs=500):
    """600 images. Sensitivity is 95% at baseline, and each level takes a known amount off it."""
    truth, patients, rows = np.arange(600) < 300, np.arange(600) // images, []
    for run in range(runs):
        margin = noise(generator, images, 600)
        baseline, *shifted = (
            norm.cdf(margin + np.where(truth, norm.ppf(0.95 - fall), -1.64)) for fall in (0, *FALLS)
        )
        levels = {("rotation", degrees): scores for degrees, scores in enumerate(shifted, 1)}
        analysis = analyse(truth.astype(int), baseline, levels, patients=patients, order=run)
        for degrees, fall in enumerate(FALLS, 1):
            at = Condition(shift="rotation", level=degrees)
            result = analysis.result(at, "pneumonia", "sensitivity")
            wrong = analysis.cell(at, "pneumonia").verdict == ("holds" if fall > 0.1 else "breaks")
            rows.append(
                (
                    result.low <= 0.95 - fall <= result.high,
                    result.change.low <= -fall <= result.change.high,
                    wrong and result.n < 300,
                    -result.change.value,
                    result.n / 300,
                )
            )
    for fall, means in zip(FALLS, np.reshape(rows, (runs, len(FALLS), -1)).mean(0), strict=True):
        print(
            "  fall {:.0%}: value covered {:.1%}, change covered {:.1%}, stopped on the wrong "
            "side {:.1%}, mean fall reported {:.1%}, scored {:.0%}".format(fall, *means)
        )


def findings(generator, images, runs=400):
    """Each of 24 levels redraws half of the variance, so decisions change but accuracy does not."""
    for positives in (100, 8):
        found, truth = np.zeros(2), np.arange(CASES) < positives
        for run in range(runs):
            lasting = noise(generator, images)
            baseline, *shifted = (
                norm.cdf((lasting + noise(generator, images)) / 2**0.5 + 2.07 * (truth - 0.5))
                for _ in range(25)
            )
            levels = {("rotation", degrees): scores for degrees, scores in enumerate(shifted, 1)}
            given = (truth.astype(int), baseline, levels)
            found += [
                bool(analyse(*given, patients=np.arange(CASES) // images, order=order).findings)
                for order in (run, None)
            ]
        print(
            f"  {positives} positive: a false finding in {found[0] / runs:.1%} of {runs} audits, "
            f"and {found[1] / runs:.1%} if exhaustive"
        )


if __name__ == "__main__":
    random = np.random.default_rng(2026)
    for design, each in DESIGNS.items():
        print(design)
        measure = {"coverage": coverage, "stopping": stopping, "findings": findings}[sys.argv[1]]
        measure(random, each, *map(int, sys.argv[2:]))
