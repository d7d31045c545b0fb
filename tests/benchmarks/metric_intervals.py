"""How often the intervals of calibration errors and multi-label metrics hold the truth, and the
processor time of each metric's draws.

python tests/benchmarks/metric_intervals.py [RUNS]
"""

import sys
import time
from functools import partial

import numpy as np
from scipy.special import expit, softmax

from overread.domain import catalogue
from overread.metrics.calibration import ERRORS
from overread.metrics.draws import Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.multilabel import multilabel_draws
from overread.metrics.resampling import Resampling

CASES, POPULATION = 200, 400_000
MULTI_LABEL = ("subset_accuracy", "hamming_loss", "jaccard")


def noise(generator, cases, images, columns):
    """Half of the variance is the patient's."""
    shared = np.repeat(generator.normal(size=(cases // images, columns)), images, axis=0)
    return (shared + generator.normal(size=(cases, columns))) / 2**0.5


def calibration(classes, boldness, generator, cases, images):
    logits = 2 * noise(generator, cases, images, classes)
    luck = np.repeat(generator.random(cases // images), images)[:, None]
    truth = (luck > softmax(logits, axis=1).cumsum(axis=1)).sum(axis=1)
    scores, everyone = softmax(boldness * logits, axis=1), np.arange(cases)
    sample = Sample(everyone, truth, scores.argmax(1), scores, np.arange(classes) == 0)
    if classes == 2:
        sample = Sample.of_finding(everyone, truth, scores[:, 1] >= 0.5, scores[:, 1])
    return lambda metric, resampling: Measurer(sample, resampling).draws(metric)


def multi_label(limit, generator, cases, images):
    present = noise(generator, cases, images, 6) > 1
    hard = (noise(generator, cases, images, 6) + noise(generator, cases, images, 1)) / 2**0.5
    data = (np.arange(cases), present.astype(int), present ^ (hard > limit))
    return lambda metric, resampling: multilabel_draws(metric, *data, resampling)


DESIGNS = {
    "two classes, calibrated": (partial(calibration, 2, 1), ERRORS),
    "two classes, overconfident": (partial(calibration, 2, 3), ERRORS),
    "three classes, calibrated": (partial(calibration, 3, 1), ERRORS),
    "three classes, overconfident": (partial(calibration, 3, 3), ERRORS),
    "six findings, 10% of calls wrong": (partial(multi_label, 1.28), MULTI_LABEL),
    "six findings, 0.5% of calls wrong": (partial(multi_label, 2.58), MULTI_LABEL),
}


def coverage(generator, name, images, runs):
    design, metrics = DESIGNS[name]
    whole, once = design(generator, POPULATION, 1), Resampling(np.arange(POPULATION), 0, 1)
    truths = {at: 0 if "calibrated" in name else whole(at, once).values[0] for at in metrics}
    covered = dict.fromkeys(metrics, 0)
    for run in range(runs):
        draws = design(generator, CASES, images)
        resampling = Resampling(np.arange(CASES) // images, run, 1000)
        for metric in metrics:
            result = estimate(draws(metric, resampling), resampling)
            covered[metric] += result.low <= truths[metric] <= result.high
    return ", ".join(f"{metric} {hits / runs:.1%}" for metric, hits in covered.items())


def milliseconds(generator):
    cases = np.arange(473)
    truth = generator.random(473) < 0.7
    scores = expit(2 * generator.normal(size=473) + 3 * (truth - 0.5))
    sample = Sample.of_finding(cases, truth, scores >= 0.5, scores)
    resampling = Resampling(generator.integers(0, 350, 473), 0, 2000)
    for name, info in catalogue.metrics().items():
        if info.needs_labels and name not in MULTI_LABEL:
            start = time.process_time()
            for _ in range(50):
                Measurer(sample, resampling).draws(name, info.parameters)
            yield f"{name} {(time.process_time() - start) * 20:.1f}"


def main():
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    generator = np.random.default_rng(2026)
    print("ms for 473 cases and 2,000 draws:", ", ".join(milliseconds(generator)))
    for images in (1, 4):
        print(f"Coverage in {runs} samples of {CASES} images, {images} a patient")
        for name in DESIGNS:
            print(f"  {name}: {coverage(generator, name, images, runs)}", flush=True)


if __name__ == "__main__":
    main()
