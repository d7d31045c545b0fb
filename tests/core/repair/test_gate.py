"""The gate's judgement, on scores made by hand."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from overread.domain.gate_tables import what_got_worse
from overread.domain.plan import Condition
from overread.jobs import gate_orders
from support.builders import card
from support.gates import calls, cohort, draw, gate_of, scored

NOISE = Condition(shift="gaussian_noise", level=0.05)
ZOOM = Condition(shift="zoom_in", level=0.8)
FLIP = Condition(shift="horizontal_flip")


def shifted(each, errors):
    sides = ([calls(each, *at[side]) for at in errors.values()] for side in (0, 1))
    return scored("shifted", np.repeat([1, 0], each), *sides, conditions=errors)


def outcomes(gate):
    return {check.kind: check.outcome for check in gate.checks}


def figures(gate, population, label):
    return {
        at.metric: at for at in gate.changes if (at.population, at.label) == (population, label)
    }


HELD = cohort("old", 250, (10, 20), (10, 20))
MENDED = cohort("new", 100, (40, 10), (8, 10))


def test_figures_match_scikit_learn_at_each_models_own_threshold():
    generator = np.random.default_rng(0)
    truth = (generator.random(300) < 0.3).astype(int)
    (before,), (after,) = draw(generator, truth, (0.7, 0.9), (0.9, 0.8))
    cards = card(), card(thresholds={"pneumonia": 0.7})
    gate = gate_of(HELD, scored("new", truth, before, after), cards=cards)
    found = figures(gate, "new", "pneumonia")
    assert gate.changes[0] == found["balanced_accuracy"]
    for side, scores, flagged in (
        ("before", before, before >= 0.5),
        ("after", after, after >= 0.7),
    ):
        expected = {
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, flagged),
            "sensitivity": metrics.recall_score(truth, flagged),
            "specificity": metrics.recall_score(truth, flagged, pos_label=0),
            "auroc": metrics.roc_auc_score(truth, scores),
            "brier": metrics.brier_score_loss(truth, scores),
        }
        assert {at: getattr(found[at], side).value for at in expected} == pytest.approx(expected)
    assert found["sensitivity"].change.n == truth.sum()


def test_a_gain_that_keeps_the_old_cases_is_accepted():
    gate = gate_of(HELD, MENDED)
    assert (gate.verdict, gate.worse) == ("accepted", ())
    assert gate.changes[0].change.value == pytest.approx(0.16)


@pytest.mark.parametrize("after", [(40, 10), (41, 10)], ids=["unchanged", "one more error"])
def test_no_gain_is_rejected(after):
    gate = gate_of(HELD, cohort("new", 100, (40, 10), after))
    assert gate.headline == "Rejected: the candidate is no better on the new cases"


def test_a_recalibration_that_changes_no_decision_is_no_gain():
    truth, before = np.repeat([1, 0], 100), calls(100, 5, 5)
    gate = gate_of(HELD, scored("new", truth, 0.5 + (before - 0.5) / 4, before))
    assert gate.verdict == "rejected"
    assert "better calibrated" in gate.summary


def test_a_gain_within_chance_says_what_would_settle_it():
    gate = gate_of(HELD, cohort("new", 30, (6, 3), (5, 3)))
    assert gate.verdict == "inconclusive"
    assert "in place of 60, would probably settle it" in gate.summary


def test_too_few_old_cases_never_pass_even_without_one_changed_decision():
    gate = gate_of(cohort("old", 12, (1, 1), (1, 1)), MENDED)
    assert (gate.verdict, outcomes(gate)["forgetting"]) == ("inconclusive", "inconclusive")


def test_a_population_of_one_class_is_not_estimable():
    gate = gate_of(HELD, scored("new", np.ones(50, int), np.full(50, 0.1), np.full(50, 0.9)))
    assert gate.verdict == "inconclusive"
    assert gate.changes[0].change.not_estimable


@pytest.mark.parametrize(("false", "outcome"), [(30, "passed"), (31, "failed")])
def test_forgetting_may_reach_its_limit_and_no_more(false, outcome):
    assert (
        outcomes(gate_of(cohort("old", 250, (10, 20), (10, false)), MENDED))["forgetting"]
        == outcome
    )


@pytest.mark.parametrize(
    "old",
    [
        cohort("old", 20, (1, 1), (1, 2)),
        cohort("old", 80, (2, 12), (7, 4)),
        cohort("old", 20, (1, 8), (2, 1)),
    ],
    ids=[
        "one more error in forty",
        "more missed cases that may be chance",
        "too few with the finding",
    ],
)
def test_a_doubtful_loss_on_the_old_cases_neither_passes_nor_fails(old):
    gate = gate_of(old, MENDED)
    assert (gate.verdict, outcomes(gate)["forgetting"]) == ("inconclusive", "inconclusive")


def test_a_gain_on_one_old_split_does_not_hide_a_loss_on_another():
    better = cohort("old", 250, (10, 100), (10, 20), split="test")
    worse = cohort("old", 150, (5, 10), (5, 20), split="audit")
    gate = gate_of(better, worse, MENDED)
    assert gate.headline == "Rejected: the candidate is worse on the old cases"
    assert "split audit" in gate.worse[0].subject


def test_more_missed_old_cases_fail_though_balanced_accuracy_rises():
    gate = gate_of(cohort("old", 500, (10, 110), (50, 40)), MENDED)
    assert figures(gate, "old", "pneumonia")["balanced_accuracy"].change.low > 0
    assert gate.verdict == "rejected"
    assert "More missed cases" in gate.summary
    exact = binomtest(40, 40, alternative="greater").pvalue
    assert figures(gate, "old", "pneumonia")["sensitivity"].p_worse == pytest.approx(exact)


def test_missing_normal_studies_is_a_false_flag():
    model = card(labels=("pneumonia", "normal"), thresholds={"normal": 0.5})
    old = cohort("old", 500, (110, 10), (40, 50))
    gate = gate_of(old, MENDED, cards=(model, model))
    assert (gate.verdict, gate.worse[0].metric) == ("rejected", "specificity")
    assert "More missed cases" in gate.summary


def test_the_shifted_gain_is_the_mean_over_the_targets():
    errors = {NOISE: ((30, 5), (10, 5)), ZOOM: ((5, 45), (5, 5)), FLIP: ((5, 5), (50, 50))}
    gate = gate_of(HELD, shifted=shifted(100, errors), targets=[NOISE, ZOOM], implausible=[FLIP])
    gain = gate.changes[0]
    assert (gain.population, gain.change.n) == ("shifted", 200)
    assert gain.change.value == pytest.approx((0.10 + 0.20) / 2)
    assert (gate.verdict, gate.worse) == ("accepted", ()), "a mirrored chest does not count"


def test_copies_of_a_patient_narrow_no_interval():
    errors = ((12, 5), (6, 5))
    levels = [Condition(shift="gaussian_noise", level=at / 100) for at in range(1, 7)]
    one, six = (
        gate_of(HELD, shifted=shifted(50, dict.fromkeys(at, errors)), targets=at).changes[0].change
        for at in (levels[:1], levels)
    )
    assert (six.low, six.high) == pytest.approx((one.low, one.high))
    truth, patients = np.repeat([1, 0], 250), np.arange(100).repeat(5)
    sides = (calls(50, *at).repeat(5) for at in errors)
    five = gate_of(HELD, scored("new", truth, *sides, patients=patients)).changes[0].change
    assert (five.low, five.high) == pytest.approx((one.low, one.high))


@pytest.mark.parametrize(
    ("before", "after", "implausible", "excuse"),
    [
        ((0, 190), (8, 20), [], "within the margin"),
        ((0, 190), (20, 20), [], "traded for fewer false flags"),
        ((10, 10), (50, 10), [ZOOM], "beyond everyday variation"),
        ((10, 10), (50, 10), [], ""),
        ((10, 40), (60, 0), [], ""),
    ],
)
def test_a_shown_setback_under_shift_fails_unless_it_has_an_excuse(
    before, after, implausible, excuse
):
    gate = gate_of(
        HELD, MENDED, shifted=shifted(200, {ZOOM: (before, after)}), implausible=implausible
    )
    (setback,) = gate.worse
    assert (setback.shown, setback.excuse, setback.fails) == (True, excuse, not excuse)
    assert gate.verdict == ("accepted" if excuse else "rejected")


@pytest.mark.parametrize(
    ("errors", "verdict"), [(((100, 0), (0, 100)), "accepted"), (((0, 100), (100, 0)), "rejected")]
)
def test_where_a_shift_defeats_both_only_turning_silent_counts_as_worse(errors, verdict):
    assert gate_of(HELD, MENDED, shifted=shifted(100, {ZOOM: errors})).verdict == verdict


def test_a_group_that_loses_is_found_behind_a_steady_whole():
    truth, sex = np.repeat([1, 0], 300), np.tile(["F", "M"], 300)
    before, after = calls(300, 0, 0), calls(300, 0, 0)
    before[1:50:2], after[0:50:2] = 0.1, 0.1
    gate = gate_of(scored("old", truth, before, after, sex=sex.tolist()), MENDED)
    assert (outcomes(gate)["forgetting"], outcomes(gate)["subgroups"]) == ("passed", "failed")
    assert gate.worse[0].subject.endswith("sex F")


def test_many_comparisons_turn_a_setback_into_one_that_may_be_chance():
    levels = [Condition(shift="gaussian_noise", level=at / 100) for at in range(1, 9)]
    fall = {ZOOM: ((2, 2), (9, 2))}
    alone = gate_of(HELD, MENDED, shifted=shifted(60, fall))
    others = dict.fromkeys(levels, ((2, 2), (2, 2)))
    among = gate_of(HELD, MENDED, shifted=shifted(60, fall | others))
    assert (alone.verdict, among.verdict) == ("rejected", "accepted")
    assert [row[-1].text for row in what_got_worse(among).rows] == ["May be chance"]
    assert outcomes(among)["audit"] == "inconclusive"


def test_timid_scores_fail_on_calibration_alone():
    truth, before = np.repeat([1, 0], 250), calls(250, 10, 20)
    gate = gate_of(scored("old", truth, before, 0.5 + (before - 0.5) / 4), MENDED)
    assert gate.headline == "Rejected: the candidate is worse calibrated"


def several(population, truth, before, after):
    scores = before[None], after[None]
    return gate_orders.Tested(population, "site", None, scores, truth, np.arange(len(truth)))


def test_a_multi_class_model_is_judged_over_its_classes():
    generator, model = np.random.default_rng(1), card("multiclass", ("normal", "benign", "cancer"))
    classes = generator.integers(3, size=400)
    truth, noise = np.eye(3, dtype=int)[classes], generator.normal(size=(400, 3))
    poor, good = (np.exp(at * truth + noise) for at in (1, 3))
    poor, good = (at / at.sum(axis=1, keepdims=True) for at in (poor, good))
    cohorts = several("old", truth, good, good), several("new", truth, poor, good)
    gate = gate_of(*cohorts, cards=(model, model))
    found = figures(gate, "new", None)
    assert (gate.verdict, gate.changes[0]) == ("accepted", found["balanced_accuracy"])
    assert [found[at].before.value for at in ("balanced_accuracy", "auroc")] == pytest.approx(
        [
            metrics.balanced_accuracy_score(classes, poor.argmax(axis=1)),
            metrics.roc_auc_score(classes, poor, multi_class="ovr"),
        ]
    )


def test_one_finding_of_many_cannot_be_given_up_for_the_others():
    model = card("multilabel", ("mass", "edema", "hernia"))
    truth = np.stack([np.repeat([1, 0], 200)] * 2 + [np.zeros(400, int)], axis=1)
    truth[-10:, 1] = -1
    before = np.stack([calls(200, 10, 10), calls(200, 60, 10), np.full(400, 0.1)], axis=1)
    after = np.stack([calls(200, 40, 10), calls(200, 10, 10), np.full(400, 0.1)], axis=1)
    gate = gate_of(several("old", truth, before, after), cards=(model, model))
    assert gate.changes[0].change.value == pytest.approx((-0.075 + 0.125) / 2)
    assert (gate.verdict, gate.worse[0].label) == ("rejected", "mass")
    assert "leave out hernia" in gate.notes[0]


def test_a_mean_over_rare_findings_is_not_dragged_to_the_edge_of_its_interval():
    model = card("multilabel", tuple("abcdefghijkl"))
    truth = np.stack([np.roll(np.arange(240) < 10, 20 * at) for at in range(12)], axis=1)
    scores = np.where(truth, 0.9, 0.1)
    scores[::20] = 0.1
    gate = gate_of(several("old", truth.astype(int), scores, scores), cards=(model, model))
    found = figures(gate, "old", None)["sensitivity"].before
    binomial = 1.96 * (0.9 * 0.1 / 120) ** 0.5
    assert (found.low, found.high) == pytest.approx((0.9 - binomial, 0.9 + binomial), abs=0.015)
