"""Every metric of the catalogue, against scikit-learn or a case worked from its definition."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from overread.domain import catalogue
from overread.domain.plan import CLEAN, Condition
from overread.domain.scores import UNKNOWN
from overread.metrics import counting
from overread.metrics.draws import Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.multilabel import multilabel_draws
from overread.metrics.resampling import Resampling
from support.builders import analyse

GENERATOR = np.random.default_rng(3)
TRUTH = (GENERATOR.random(300) < 0.3).astype(int)
EXACT = np.clip(0.35 + 0.3 * TRUTH + GENERATOR.normal(0, 0.2, 300), 0.01, 0.99)
SCORES = EXACT.round(2)  # So that there are ties.
CALLED = SCORES >= 0.5
CLASSES = GENERATOR.integers(0, 3, 300)
SHARES = np.array([GENERATOR.dirichlet(1 + 2 * np.eye(3)[each]) for each in CLASSES])
TOP = (SHARES.argmax(1) == CLASSES, SHARES.max(1))
PRESENT = GENERATOR.random((300, 4)) < 0.2
FLAGGED = PRESENT ^ (GENERATOR.random((300, 4)) < 0.1)


def measure(metric, truth, scores, **parameters):
    truth, scores, cases = np.asarray(truth), np.asarray(scores), np.arange(len(truth))
    resampling = Resampling(cases, 0, 400)
    if truth.ndim == 2:
        return estimate(multilabel_draws(metric, cases, truth, scores > 0, resampling), resampling)
    sample = Sample.of_finding(cases, truth, scores >= 0.5, scores)
    if scores.ndim == 2:
        sample = Sample(cases, truth, scores.argmax(1), scores, np.array([True, False, False]))
    return estimate(Measurer(sample, resampling).draws(metric, parameters), resampling)


def ece(outcome, scores):
    observed, stated = calibration_curve(outcome, scores, n_bins=10)
    sizes = np.histogram(scores, 10, (0, 1))[0]
    return np.average(np.abs(observed - stated), weights=sizes[sizes > 0])


def smoothed_ece(outcome, scores):
    places = (np.arange(2000)[:, None] + 0.5) / 2000
    density = sum(norm.pdf(places, at, 0.05) for at in (scores, -scores, 2 - scores))
    return np.abs((density * (outcome - scores)).mean(axis=1)).mean()


def kernel_error(outcome, scores):
    gaps, apart = outcome - scores, scores[:, None] - scores
    return np.sqrt((np.outer(gaps, gaps) * np.exp(-(apart**2) / (2 * 0.2**2))).mean())


ONE_FINDING = [
    ("sensitivity", {}, sk.recall_score(TRUTH, CALLED)),
    ("specificity", {}, sk.recall_score(TRUTH, CALLED, pos_label=0)),
    ("ppv", {}, sk.precision_score(TRUTH, CALLED)),
    ("npv", {}, sk.precision_score(TRUTH, CALLED, pos_label=0)),
    ("positive_likelihood_ratio", {}, sk.class_likelihood_ratios(TRUTH, CALLED)[0]),
    ("f1", {}, sk.f1_score(TRUTH, CALLED)),
    ("f_beta", {"beta": 2}, sk.fbeta_score(TRUTH, CALLED, beta=2)),
    ("accuracy", {}, sk.accuracy_score(TRUTH, CALLED)),
    ("balanced_accuracy", {}, sk.balanced_accuracy_score(TRUTH, CALLED)),
    ("mcc", {}, sk.matthews_corrcoef(TRUTH, CALLED)),
    ("weighted_kappa", {}, sk.cohen_kappa_score(TRUTH, CALLED)),
    ("auroc", {}, sk.roc_auc_score(TRUTH, SCORES)),
    ("average_precision", {}, sk.average_precision_score(TRUTH, SCORES)),
    ("brier", {}, sk.brier_score_loss(TRUTH, SCORES)),
    ("root_brier", {}, sk.brier_score_loss(TRUTH, SCORES) ** 0.5),
    ("nll", {}, sk.log_loss(TRUTH, SCORES)),
]
ALL_CLASSES = [
    ("accuracy", sk.accuracy_score(CLASSES, SHARES.argmax(1))),
    ("balanced_accuracy", sk.balanced_accuracy_score(CLASSES, SHARES.argmax(1))),
    ("mcc", sk.matthews_corrcoef(CLASSES, SHARES.argmax(1))),
    ("weighted_kappa", sk.cohen_kappa_score(CLASSES, SHARES.argmax(1), weights="quadratic")),
    ("brier", sk.brier_score_loss(CLASSES, SHARES)),
    ("nll", sk.log_loss(CLASSES, SHARES)),
    ("ece", ece(*TOP)),
    ("classwise_ece", np.mean([ece(at == CLASSES, SHARES[:, at]) for at in range(3)])),
]
MULTI_LABEL = [
    ("subset_accuracy", sk.accuracy_score(PRESENT, FLAGGED)),
    ("hamming_loss", sk.hamming_loss(PRESENT, FLAGGED)),
    ("jaccard", sk.jaccard_score(PRESENT, FLAGGED, average="micro")),
]
BY_DEFINITION = [
    ("classwise_ece", ece, 1e-9),
    ("kde_ece", smoothed_ece, 5e-4),
    ("kernel_calibration_error", kernel_error, 5e-5),
]
# Two true flags, one miss, one false flag, one true clear.
FIVE = ([1, 1, 1, 0, 0], [0.95, 0.95, 0.15, 0.95, 0.15])
# Called normal in error, called the wrong disease, and right.
THREE = ([1, 1, 0], [[0.85, 0.1, 0.05], [0.05, 0.1, 0.85], [0.85, 0.1, 0.05]])
# Right as far as is known, one finding of two missed, unlabelled, and rightly clear.
FOUR = ([[1, UNKNOWN], [1, 1], [UNKNOWN, UNKNOWN], [0, 0]], [[1, 1], [1, 0], [1, 1], [0, 0]])
BY_HAND = [
    ("net_benefit", FIVE, {"miss_cost": 4}, (2 - 1 / 4) / 5),
    ("expected_cost", FIVE, {"miss_cost": 4}, (4 + 1) / 5),
    ("ece", FIVE, {}, 3 / 5 * abs(2 / 3 - 0.95) + 2 / 5 * abs(1 / 2 - 0.15)),
    ("expected_cost", THREE, {"miss_cost": 5}, 2),
    ("ece", THREE, {}, 0.85 - 1 / 3),
    ("subset_accuracy", FOUR, {}, 2 / 3),
    ("hamming_loss", FOUR, {}, 1 / 5),
    ("jaccard", FOUR, {}, 2 / 3),
]
WITHOUT_LABELS = [("flag_rate", 3 / 4), ("flip_rate", 1 / 4)]


def test_no_metric_of_the_catalogue_goes_unchecked():
    tables = (ONE_FINDING, ALL_CLASSES, MULTI_LABEL, BY_DEFINITION, BY_HAND, WITHOUT_LABELS)
    assert {row[0] for table in tables for row in table} == set(catalogue.metrics())


@pytest.mark.parametrize(("metric", "parameters", "expected"), ONE_FINDING)
def test_one_finding_agrees_with_scikit_learn(metric, parameters, expected):
    result = measure(metric, TRUTH, SCORES, **parameters)
    assert result.value == pytest.approx(expected)
    assert result.low < result.value < result.high


@pytest.mark.parametrize(("metric", "expected"), ALL_CLASSES)
def test_all_classes_agree_with_scikit_learn(metric, expected):
    assert measure(metric, CLASSES, SHARES).value == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "expected"), MULTI_LABEL)
def test_all_findings_agree_with_scikit_learn(metric, expected):
    result = measure(metric, PRESENT.astype(int), FLAGGED)
    assert result.value == pytest.approx(expected)
    assert result.low < result.value < result.high


@pytest.mark.parametrize(("metric", "definition", "error"), BY_DEFINITION)
def test_calibration_errors_agree_with_their_definitions(metric, definition, error):
    assert measure(metric, TRUTH, EXACT).value == pytest.approx(definition(TRUTH, EXACT), abs=error)
    if metric != "classwise_ece":
        assert measure(metric, CLASSES, SHARES).value == pytest.approx(definition(*TOP), abs=error)


@pytest.mark.parametrize(("metric", "cases", "parameters", "expected"), BY_HAND)
def test_cases_worked_by_hand(metric, cases, parameters, expected):
    assert measure(metric, *cases, **parameters).value == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "expected"), WITHOUT_LABELS)
def test_shares_of_decisions_worked_by_hand(metric, expected):
    before, after = np.array([0.9, 0.9, 0.1, 0.1]), np.array([0.9, 0.8, 0.7, 0.1])
    shifted = {("rotation", 5): after}
    analysis = analyse(np.array([1, 1, 0, 0]), before, shifted, metrics=[metric])
    label = analysis.result(CLEAN, analysis.cells[0].label, "sensitivity").label
    result = analysis.result(Condition(shift="rotation", level=5), label, metric)
    assert result.value == pytest.approx(expected)


@pytest.mark.parametrize("scores", [EXACT, SCORES, SCORES.round(1)])
@pytest.mark.parametrize(
    ("metric", "reference"),
    [("auroc", sk.roc_auc_score), ("average_precision", sk.average_precision_score)],
)
def test_a_draw_of_a_ranking_metric_is_the_metric_of_the_weighted_cases(metric, reference, scores):
    cases = np.arange(300)
    resampling = Resampling(cases // 2, 0, 3)
    resampling.imaginary = lambda shares, _: np.zeros((4, *shares.shape))
    draws = Measurer(Sample.of_finding(cases, TRUTH, CALLED, scores), resampling).draws(metric)
    weights = resampling.totals(cases, cases, 300)
    assert draws.values == pytest.approx(
        [reference(TRUTH, scores, sample_weight=at) for at in weights]
    )


@pytest.mark.parametrize("metric", ["ece", "classwise_ece", "kde_ece", "kernel_calibration_error"])
def test_only_a_miscalibrated_model_is_shown_to_be(metric):
    generator = np.random.default_rng(0)
    chances = generator.random(1000)
    truth = generator.random(1000) < chances
    assert measure(metric, truth, chances).low == 0
    assert measure(metric, truth, chances**3).low > 0.1


def test_findings_that_are_all_unknown_or_all_clear_say_so():
    unknown = measure("hamming_loss", [[UNKNOWN, UNKNOWN]], [[1, 0]])
    assert unknown.not_estimable == "no case is labelled"
    assert measure("jaccard", [[0, 0]], [[0, 0]]).not_estimable == "no case has a finding or a flag"


def test_mcc_is_undefined_when_weighted_cases_all_get_one_call():
    counts = np.zeros((200, 4, 4))
    counts[:, :, 1] = np.random.default_rng(0).uniform(1, 300, (200, 4))
    assert np.isnan(counting.mcc(counts)).all()
