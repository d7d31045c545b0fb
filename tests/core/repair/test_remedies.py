import numpy as np
import pytest
from scipy.special import expit, logit, softmax
from sklearn.calibration import _sigmoid_calibration
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_curve

from overread.domain.calibration import calibrated
from overread.domain.scores import UNKNOWN
from overread.repair.remedies import fit_calibration, fit_thresholds
from overread_models.card import Calibration, ModelCard


def card_of(task="binary", labels=("bleed",), **more):
    return ModelCard(task=task, labels=labels, input={"size": 32}, **more)


def cases(seed=0, size=400):
    chance = np.random.default_rng(seed)
    truth = (chance.random(size) < 0.3).astype(int)
    return expit(chance.normal(2 * truth - 3, 1.2)), truth, chance.uniform(0.2, 5, size)


def fitted(fit, scores, truth, weights=None, **more):
    weights = np.ones(len(truth)) if weights is None else weights
    return fit(card_of(**more), np.c_[scores], np.c_[truth], weights)["bleed"]


@pytest.mark.parametrize("seed", range(4))
def test_the_threshold_has_the_best_weighted_balanced_accuracy(seed):
    scores, truth, weights = cases(seed)
    scores = scores.round(2 + seed)
    false, caught, _ = roc_curve(truth, scores, sample_weight=weights)
    flags = scores >= fitted(fit_thresholds, scores, truth, weights)
    reached = balanced_accuracy_score(truth, flags, sample_weight=weights)
    assert reached == pytest.approx((1 + (caught - false).max()) / 2)


def test_the_threshold_lies_midway_on_the_logit_scale():
    assert fitted(fit_thresholds, expit([-5, -4, 0, 3]), [0, 0, 1, 1]) == pytest.approx(expit(-2))
    tied = fitted(fit_thresholds, expit(np.arange(6.0)), [0, 1, 0, 1, 0, 1])
    assert tied == pytest.approx(expit(2.5))


@pytest.mark.parametrize("pair", [(0, 1), (0, 1e-30), (1 - 1e-12, 1), (0.99, 1), (1e-40, 1e-20)])
def test_saturated_scores_get_a_threshold_that_a_card_can_hold(pair):
    threshold = fitted(fit_thresholds, np.array(pair, float), [0, 1])
    assert pair[0] < threshold <= pair[1]
    assert card_of(thresholds={"bleed": threshold})


@pytest.mark.parametrize(
    ("scores", "truth"),
    [([0.1, 0.9], [1, UNKNOWN]), ([0.4, 0.4], [0, 1]), ([0.9, 0.1], [0, 1]), ([], [])],
)
def test_a_finding_that_cannot_be_told_keeps_its_threshold(scores, truth):
    assert fitted(fit_thresholds, scores, truth, thresholds={"bleed": 0.3}) == 0.3


def test_each_finding_is_fitted_on_its_own_column_and_labels():
    scores = np.array([[0.1, 0.6], [0.3, 0.8], [0.2, 0.9]])
    truth = np.array([[0, 0], [1, 0], [UNKNOWN, UNKNOWN]])
    card = card_of("multilabel", ("a", "b"), calibration={"b": Calibration(slope=2)})
    middle = expit((logit(0.1) + logit(0.3)) / 2)
    assert fit_thresholds(card, scores, truth, np.ones(3)) == pytest.approx({"a": middle, "b": 0.5})
    assert fit_calibration(card, scores, truth, np.ones(3))["b"] == Calibration(slope=2)
    assert fit_thresholds(card_of("multiclass", ("a", "b")), scores, truth, np.ones(3)) == {}


@pytest.mark.parametrize("separable", [False, True])
def test_calibration_is_platt_scaling(separable):
    scores, truth, _ = cases()
    truth = (scores > 0.2).astype(int) if separable else truth
    line = fitted(fit_calibration, scores, truth)
    expected = -np.array(_sigmoid_calibration(logit(scores), truth))
    assert [line.slope, line.intercept] == pytest.approx(expected, rel=1e-3)


def test_weights_count_by_their_ratios():
    scores, truth, weights = cases()
    ill = truth.sum()
    target = np.where(truth, (ill + 1) / (ill + 2), 1 / (len(truth) - ill + 2))
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(
        np.c_[np.tile(logit(scores), 2)],
        np.repeat([1, 0], len(truth)),
        np.r_[weights * target, weights * (1 - target)],
    )
    line = fitted(fit_calibration, scores, truth, 1000 * weights)
    assert line.slope == pytest.approx(expected.coef_[0, 0], rel=1e-4)
    assert line.intercept == pytest.approx(expected.intercept_[0], rel=1e-4)


def test_reversed_or_constant_scores_keep_a_slope_above_zero():
    scores, truth, _ = cases()
    assert 0 < fitted(fit_calibration, 1 - scores, truth).slope < 0.01
    line = fitted(fit_calibration, np.ones(len(truth)), truth)
    card = card_of(calibration={"bleed": line})
    assert calibrated(card, np.ones((1, 1))).item() == pytest.approx(truth.mean(), abs=0.005)


@pytest.mark.parametrize("task", ["multilabel", "multiclass"])
def test_a_calibration_on_the_card_is_included(task):
    chance = np.random.default_rng(1)
    raw = softmax(chance.normal(0, 2, (300, 3)), axis=1)
    truth = chance.multinomial(1, raw)
    plain, ones = card_of(task, ("a", "b", "c")), np.ones(300)
    earlier = {name: Calibration(slope=0.5, intercept=at) for at, name in enumerate("abc")}
    results = []
    for card in (plain, plain.model_copy(update={"calibration": earlier})):
        lines = fit_calibration(card, calibrated(card, raw), truth, ones)
        results.append(calibrated(card.model_copy(update={"calibration": lines}), raw))
    assert results[1] == pytest.approx(results[0], abs=1e-4)


def test_classes_share_a_temperature_and_have_their_own_intercepts():
    chance = np.random.default_rng(2)
    logits = chance.normal(0, 1.5, (20_000, 3))
    truth = chance.multinomial(1, softmax(logits, axis=1))
    scores = softmax(2 * logits + [2, 0, -2], axis=1)
    lines = fit_calibration(card_of("multiclass", ("a", "b", "c")), scores, truth, np.ones(20_000))
    assert [at.slope for at in lines.values()] == pytest.approx([0.5] * 3, abs=0.02)
    assert [at.intercept for at in lines.values()] == pytest.approx([-1, 0, 1], abs=0.05)
