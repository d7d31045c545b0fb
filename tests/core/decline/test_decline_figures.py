from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import beta, binomtest, fisher_exact
from sklearn.metrics import roc_auc_score

from overread.decline.comparison import compare, verdict_of
from overread.metrics.significance import weighted_holm
from overread.metrics.weighted_measures import estimate_of, measure
from overread.metrics.weighted_sample import UNLABELLED, Studies, sample_of
from support.labelled import FIRST_DAY, reviewed, simulate


def counted(caught, missed, false, cleared, *, unread=(0, 0), first=0, copies=1):
    """`unread` are the flagged and the unflagged studies that have no label."""
    sizes = [caught, missed, false, cleared, *unread]
    flag = np.repeat([1, 0, 1, 0, 1, 0], sizes)
    truth = np.repeat([1, 1, 0, 0, UNLABELLED, UNLABELLED], sizes)
    studies = Studies.build(flag=flag, truth=truth, patient=first + np.arange(len(flag)))
    return sample_of(studies[np.tile(np.arange(len(flag)), copies)])


def figure(sample, metric):
    return estimate_of(measure(sample, metric))


def against(before, after):
    return compare({"mass": (counted(*before), counted(*after, first=10**6))})


@pytest.mark.parametrize("caught", [85, 50, 99])
def test_a_fully_labelled_set_has_the_interval_of_jeffreys(caught):
    found = figure(counted(caught, 100 - caught, 10, 90), "sensitivity")
    expected = beta.ppf([0.025, 0.975], caught + 0.5, 100.5 - caught)
    assert (found.value, found.n) == (pytest.approx(caught / 100), 100)
    assert [found.low, found.high] == pytest.approx(expected)


def test_copies_of_a_patients_study_do_not_narrow_the_interval():
    once, thrice = (figure(counted(85, 15, 10, 90, copies=at), "sensitivity") for at in (1, 3))
    assert (thrice.low, thrice.high, thrice.patients) == pytest.approx((once.low, once.high, 100))


def test_labels_of_mostly_flagged_studies_are_weighted_back():
    # Half of 200 flagged and 1 in 20 of 2,000 unflagged: 120 caught, 80 missed, 80 false flags.
    sample = counted(60, 4, 40, 96, unread=(100, 1900))
    values = [figure(sample, at).value for at in ("sensitivity", "specificity", "prevalence")]
    assert values == pytest.approx([120 / 200, 1920 / 2000, 200 / 2200])
    exact, ppv = binomtest(60, 100).proportion_ci(), figure(sample, "ppv")
    assert (ppv.low, ppv.high) == pytest.approx(exact, abs=1e-3)


def test_finding_no_miss_in_a_sample_is_not_certainty():
    found = figure(counted(40, 0, 10, 150, unread=(450, 4350)), "sensitivity")
    # By the rule of three, 2% of the 4,500 unflagged may be missed, against 400 caught.
    assert found.value == 1
    assert 0.75 < found.low < 400 / 490


def test_flagged_studies_alone_or_with_known_misses_give_no_sensitivity():
    for missed, why in ((0, "no unflagged study"), (6, "known misses")):
        sample = counted(60, missed, 40, 0, unread=(0, 900))
        assert why in figure(sample, "sensitivity").not_estimable
        assert figure(sample, "specificity").value is None
        assert figure(sample, "ppv").value == pytest.approx(0.6)


def test_known_misses_do_not_join_a_random_review():
    flag = np.repeat([1, 1, 0, 0, 0, 0], [60, 40, 2, 98, 30, 870])
    truth = np.repeat([1, 0, 1, 0, 1, UNLABELLED], [60, 40, 2, 98, 30, 870])
    rows = np.arange(1100)
    sample = sample_of(Studies.build(flag=flag, truth=truth, patient=rows, drawn=rows < 200))
    assert figure(sample, "sensitivity").value == pytest.approx(60 / (60 + 20))
    assert sample.known_misses == 30


def test_weeks_whose_labels_have_not_arrived_are_not_spoken_for():
    studies = simulate(np.random.default_rng(1), 3000)
    late = (studies.day >= FIRST_DAY + 90) & (studies.flag == 0)
    sample = sample_of(replace(studies, truth=np.where(late, UNLABELLED, studies.truth)))
    early = studies[studies.day < FIRST_DAY + 90]
    assert figure(sample, "sensitivity").value == pytest.approx(early.flag[early.truth == 1].mean())
    assert sample.left_out == studies.flag.sum() - early.flag.sum()


def test_a_weighted_auroc_agrees_with_scikit_learn():
    chance = np.random.default_rng(2)
    studies = simulate(chance, 2000)
    sample = sample_of(reviewed(chance, replace(studies, score=studies.score.round(1)), 80, 120))
    own = sample.studies
    expected = roc_auc_score(own.truth, own.score, sample_weight=sample.weights)
    assert figure(sample, "auroc").value == pytest.approx(expected)


def test_the_interval_on_a_change_is_near_newcombes():
    # Statistics in Medicine 17:873, example (a): 56/70 less 48/80 is 0.0524 to 0.3339 by scores.
    change = against((56, 14, 10, 90), (48, 32, 10, 90))[0]
    assert change.difference.value == pytest.approx(-0.2)
    assert (change.difference.low, change.difference.high) == pytest.approx(
        (-0.3339, -0.0524), abs=0.006
    )
    assert change.p < fisher_exact([[56, 14], [48, 32]], "greater").pvalue < 2 * change.p


def test_holm_by_hand():
    assert weighted_holm([0.01, 0.04, 0.03], [1, 1, 1]) == pytest.approx([0.03, 0.06, 0.06])
    assert weighted_holm([0.03, 0.02], [3, 1]) == pytest.approx([0.04, 0.04])


def test_a_fall_that_shows_alone_may_not_among_many_findings():
    fallen = counted(85, 15, 10, 90), counted(71, 29, 10, 90, first=1000)
    steady = fallen[0], counted(85, 15, 10, 90, first=1000)
    assert verdict_of(compare({"mass": fallen})) == "declined"
    many = compare({"mass": fallen} | dict.fromkeys("abcdefgh", steady))
    assert verdict_of(many) == "no_decline_shown"


def test_small_sets_and_improvements_are_not_declines():
    assert verdict_of(against((9, 1, 2, 40), (8, 2, 2, 40))) == "too_few_cases"
    assert verdict_of(against((0, 0, 2, 40), (8, 2, 2, 40))) == "too_few_cases"
    assert verdict_of(against((60, 40, 20, 80), (85, 15, 10, 90))) == "no_decline_shown"


def test_the_detectable_fall_agrees_with_the_textbook_formula():
    # Sensitivity has three quarters of the 2.5% here, so z is 2.080, plus 0.842 for the power.
    fall = against((85, 15, 10, 90), (85, 15, 10, 90))[0].detectable_fall
    error = np.sqrt((0.85 * 0.15 + (0.85 - fall) * (0.15 + fall)) / 100)
    assert fall == pytest.approx(2.922 * error, abs=0.003)


def test_a_change_in_the_mix_of_findings_is_no_decline():
    easy = counted(285, 15, 10, 190), counted(57, 3, 10, 190, first=1000)
    hard = counted(36, 24, 10, 190), counted(180, 120, 10, 190, first=1000)
    overall = compare({"easy": easy, "hard": hard})[0]
    assert (overall.finding, overall.difference.value) == (None, pytest.approx(0))


def test_a_reviews_interval_holds_the_true_sensitivity():
    chance, held = np.random.default_rng(3), []
    for _ in range(200):
        sample = sample_of(reviewed(chance, simulate(chance, 2000, 0.15), 50, 150))
        found = figure(sample, "sensitivity")
        held.append((found.low <= 0.85 <= found.high, found.value))
    coverage, mean = np.mean(held, axis=0)
    assert coverage >= 0.93
    assert mean == pytest.approx(0.85, abs=0.015)
