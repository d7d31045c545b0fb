"""How often the 95% intervals hold the truth, and how often an unchanged model gets a finding.

python tests/benchmarks/intervals.py [RUNS]
"""

import sys
from pathlib import Path

import numpy as np
from scipy.stats import norm

from overread.metrics.draws import Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.resampling import Resampling

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.builders import analyse

CASES = 200
TRUTH = np.arange(CASES) < CASES // 2
DESIGNS = {"one image a patient": 1, "four images a patient, correlation 0.5": 4}


def noise(generator, images):
    shared = np.repeat(generator.normal(size=CASES // images), images)
    return (shared + generator.normal(size=CASES)) / 2**0.5


def coverage(generator, metric, true_value, images, runs):
    gap = norm.ppf(true_value) * (2**0.5 if metric == "auroc" else 2)
    covered = 0
    for run in range(runs):
        scores = norm.cdf(noise(generator, images) + gap * (TRUTH - 0.5))
        resampling = Resampling(np.arange(CASES) // images, run, 2000)
        sample = Sample.of_finding(np.arange(CASES), TRUTH, scores >= 0.5, scores)
        result = estimate(Measurer(sample, resampling).draws(metric), resampling)
        covered += result.low <= true_value <= result.high
    return covered / runs


def false_findings(generator, images, runs, positives):
    """Each of 24 levels redraws half of the variance, so decisions change but accuracy does not."""
    found, truth = 0, np.arange(CASES) < positives
    for _ in range(runs):
        lasting = noise(generator, images)
        baseline, *shifted = (
            norm.cdf((lasting + noise(generator, images)) / 2**0.5 + 2.07 * (truth - 0.5))
            for _ in range(25)
        )
        levels = {("rotation", degrees): scores for degrees, scores in enumerate(shifted, 1)}
        patients = np.arange(CASES) // images
        found += bool(analyse(truth.astype(int), baseline, levels, patients=patients).findings)
    return found / runs


def main():
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    generator = np.random.default_rng(2026)
    for design, images in DESIGNS.items():
        print(f"{CASES} images, half with the finding, {design}")
        for metric in ("sensitivity", "auroc"):
            for value in (0.85, 0.99):
                share = coverage(generator, metric, value, images, runs)
                print(f"  {metric} {value}: covered in {share:.1%} of {runs}", flush=True)
        for positives in (100, 8):
            share = false_findings(generator, images, runs // 5, positives)
            print(f"  {positives} positive: a false finding in {share:.1%} of {runs // 5} audits")


if __name__ == "__main__":
    main()
