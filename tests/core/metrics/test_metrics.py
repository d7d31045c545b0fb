import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from overread.metrics.draws import Measurer, Sample
from overread.metrics.estimates import estimate, paired_change
from overread.metrics.resampling import Resampling
from overread.metrics.significance import holm, sign_flip_p_value

GENERATOR = np.random.default_rng(3)
TRUTH = (GENERATOR.random(300) < 0.3).astype(int)
# Rounded, so that there are ties.
SCORES = np.clip(0.35 + 0.3 * TRUTH + GENERATOR.normal(0, 0.2, 300), 0.01, 0.99).round(2)


def measurer(truth, scores, patients=None, stream=0, resamples=2000):
    truth, scores, cases = np.asarray(truth), np.asarray(scores), np.arange(len(truth))
    resampling = Resampling(cases if patients is None else patients, 0, resamples)
    sample = Sample.of_finding(cases, truth, scores >= 0.5, scores)
    return Measurer(sample, resampling, stream), resampling


def measure(metric, truth, scores, patients=None, resamples=2000, **parameters):
    made, resampling = measurer(truth, scores, patients, resamples=resamples)
    return estimate(made.draws(metric, parameters), resampling)


def test_a_constant_score_has_an_auroc_of_one_half():
    assert measure("auroc", TRUTH, np.full(300, 0.1)).value == 0.5


@pytest.mark.parametrize(
    ("metric", "truth", "scores", "why"),
    [
        ("sensitivity", [0, 0], [0.1, 0.9], "no case has the finding"),
        ("auroc", [1, 1], [0.1, 0.9], "a class has no cases"),
        ("average_precision", [1, 1], [0.1, 0.9], "a class has no cases"),
        ("balanced_accuracy", [1, 1], [0.1, 0.9], "a class has no cases"),
        ("ppv", [0, 1], [0.1, 0.1], "no case was flagged"),
        ("mcc", [0, 1], [0.9, 0.9], "every case got the same call"),
        ("positive_likelihood_ratio", [0, 1], [0.1, 0.9], "there were no false flags"),
    ],
)
def test_what_is_undefined_says_why(metric, truth, scores, why):
    result = measure(metric, truth, scores)
    assert (result.value, result.low, result.high, result.not_estimable) == (None, None, None, why)


@pytest.mark.parametrize(("found", "n"), [(85, 100), (99, 100), (3, 10), (40, 40)])
def test_independent_cases_get_the_jeffreys_interval(found, n):
    result = measure("sensitivity", [1] * n, [1.0] * found + [0.0] * (n - found), resamples=40_000)
    expected = proportion_confint(found, n, method="jeffreys")
    assert (result.low, result.high) == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("metric", ["sensitivity", "auroc", "brier", "ece", "kde_ece"])
def test_copies_of_a_patients_image_do_not_narrow_the_interval(metric):
    once = measure(metric, TRUTH, SCORES)
    copies = (np.repeat(each, 5) for each in (TRUTH, SCORES, np.arange(300)))
    fivefold = measure(metric, *copies)
    assert (fivefold.low, fivefold.high) == pytest.approx((once.low, once.high))
    assert (fivefold.n, fivefold.patients) == (5 * once.n, once.patients)


def test_a_perfect_sample_still_has_an_interval():
    result = measure("auroc", [0] * 10 + [1] * 10, [0.1] * 10 + [0.9] * 10)
    assert result.low < 0.9 < result.value == result.high == 1


def test_pairing_narrows_a_change_but_never_to_nothing():
    (before, resampling), (after, _) = (measurer(TRUTH, SCORES, stream=at) for at in (1, 0))
    change = paired_change(before.draws("sensitivity"), after.draws("sensitivity"), resampling)
    alone = measure("sensitivity", TRUTH, SCORES)
    assert change.low < change.value == 0 < change.high
    assert change.high - change.low < (alone.high - alone.low) / 2


def test_with_one_case_a_patient_the_test_is_mcnemars():
    losses = np.array([1] * 9 + [-1] * 2 + [0] * 30)
    expected = stats.binomtest(9, 11, alternative="greater").pvalue
    assert sign_flip_p_value(losses, np.arange(41)) == pytest.approx(expected)


def test_the_test_flips_whole_patients():
    # Net losses of 3, 1 and -1: of the eight ways to sign them, three reach a total of 3.
    losses, patients = np.array([1, 1, 1, 1, -1]), np.array([0, 0, 0, 1, 2])
    assert sign_flip_p_value(losses, patients) == pytest.approx(3 / 8)


def test_holm_agrees_with_statsmodels():
    p_values = [0.04, 0.001, 0.5, 0.012, 0.012, 1.0]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
