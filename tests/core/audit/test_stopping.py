from itertools import permutations

import numpy as np
import pytest

from overread.audit.stopping import look_sizes, usual_share
from overread.domain.plan import CLEAN, AuditPlan, Condition, Floor
from overread.metrics.sequential import log_wealth_above, log_wealth_below
from support.builders import analyse, card

TRUTH = np.repeat([1, 0], [600, 200])
PERFECT = np.where(TRUTH, 0.9, 0.1)
NOISE = ("gaussian_noise", 0.02)
NOISY = Condition(shift=NOISE[0], level=NOISE[1])


def erring(missed=0, false_flags=0):
    scores = PERFECT.copy()
    scores[:missed], scores[600 : 600 + false_flags] = 0.2, 0.8
    return scores


def sizes(analysis, label="pneumonia"):
    return [analysis.result(NOISY, label, each).n for each in ("sensitivity", "specificity")]


@pytest.mark.parametrize("wealth", [log_wealth_above, log_wealth_below])
@pytest.mark.parametrize("drawn", [1, 2, 5])
def test_at_the_limit_the_bet_is_fair_over_every_order(wealth, drawn):
    population = (1, 1, 1, 0, 0, -1, 0)
    orders = np.array(list(permutations(population)))[:, :drawn]
    mean = np.exp(wealth(orders, 7, np.mean(population))).mean()
    # Once the rest are all alike there is nothing left to win, only to lose.
    assert mean == pytest.approx(1) if drawn < 3 else mean <= 1 + 1e-9


def test_looks_end_with_the_whole_and_skip_one_that_would_save_little():
    assert list(look_sizes(20)) == [20]
    assert list(look_sizes(48)) == [30, 36, 48]


@pytest.mark.parametrize(
    ("scores", "verdict"), [(PERFECT, "holds"), (erring(false_flags=160), "breaks")]
)
def test_a_clear_cell_is_settled_on_few_studies(scores, verdict):
    analysis = analyse(TRUTH, PERFECT, {NOISE: scores}, order=0)
    assert [(cell.verdict, cell.stopped_early) for cell in analysis.cells] == [(verdict, True)]
    assert max(sizes(analysis)) <= 44
    assert analysis.result(CLEAN, "pneumonia", "sensitivity").n == 600


def test_a_class_near_the_limit_is_scored_in_full_and_the_other_is_not():
    shifted = {NOISE: erring(false_flags=20)}
    quick, full = analyse(TRUTH, PERFECT, shifted, order=0), analyse(TRUTH, PERFECT, shifted)
    assert sizes(quick) == [44, 200]
    assert quick.cells[0].verdict == full.cells[0].verdict == "worse"
    assert quick.cells[0].change == full.cells[0].change


def test_missed_cases_are_followed_up_after_false_flags_have_broken_the_cell():
    analysis = analyse(TRUTH, PERFECT, {NOISE: erring(150, 200)}, order=0)
    assert {finding.error for finding in analysis.findings} == {"missed", "false"}
    assert "settled on a random" in analysis.findings[0].evidence


def test_figures_of_a_sample_are_weighted_to_the_whole():
    metrics = ["ppv", "accuracy", "flag_rate"]
    analysis = analyse(TRUTH, PERFECT, {NOISE: erring(false_flags=200)}, metrics=metrics, order=0)
    assert sizes(analysis) == [30, 30]
    values = [analysis.result(NOISY, "pneumonia", at).value for at in (*metrics, "flip_rate")]
    assert values == pytest.approx([0.75, 0.75, 1, 0.25])


def test_studies_of_few_patients_do_not_settle_a_cell():
    analysis = analyse(TRUTH, PERFECT, {NOISE: PERFECT}, patients=np.arange(800) // 50, order=0)
    assert (analysis.verdict, sizes(analysis)) == ("inconclusive", [600, 200])


def test_without_labels_flags_and_clears_are_sampled_apart():
    baseline = np.r_[np.full(40, 0.9), np.full(1960, 0.1)]
    analysis = analyse(None, baseline, {NOISE: np.full(2000, 0.1)}, order=0)
    flips = analysis.result(NOISY, "pneumonia", "flip_rate")
    assert (analysis.verdict, flips.value, flips.n) == ("breaks", pytest.approx(0.02), 60)


def test_each_finding_of_a_multilabel_model_has_its_own_sample():
    truth = np.stack([TRUTH, np.where(np.arange(800) % 2, -1, np.arange(800) % 40 == 0)], axis=1)
    baseline = np.where(truth == 1, 0.9, 0.1)
    shifted = np.stack([baseline[:, 0], np.full(800, 0.1)], axis=1)
    model = card("multilabel", ("effusion", "mass"))
    analysis = analyse(
        truth, baseline, {NOISE: shifted}, model=model, metrics=["subset_accuracy"], order=0
    )
    assert [cell.verdict for cell in analysis.cells] == ["holds", "breaks"]
    assert (sizes(analysis, "effusion"), sizes(analysis, "mass")) == ([44, 44], [20, 44])
    right = analysis.result(NOISY, None, "subset_accuracy")
    assert right.low < 1 - 20 / 800 < right.high


@pytest.mark.parametrize(
    ("missed", "bar", "verdict"), [(0, 0.95, "holds"), (40, 0.95, "breaks"), (40, 0.8, "worse")]
)
def test_a_required_figure_is_judged_on_every_study(missed, bar, verdict):
    floors = [Floor(measure="sensitivity", bar=bar)]
    analysis = analyse(TRUTH, PERFECT, {NOISE: erring(missed)}, floors=floors, order=0)
    assert (analysis.verdict, sizes(analysis)[0]) == (verdict, 600)
    said = any("falls below the required 95%" in at.message for at in analysis.findings)
    assert said == (verdict == "breaks")


@pytest.mark.parametrize("truth", [TRUTH, None])
@pytest.mark.parametrize("order", [0, None])
def test_a_finding_says_so_when_its_rates_are_those_of_a_sample(truth, order):
    (finding,) = analyse(truth, PERFECT, {NOISE: erring(false_flags=200)}, order=order).findings
    assert ("in a random sample of 30." in finding.message) == (order is not None)
    assert ("settled on a random 30 studies" in finding.evidence) == (order is not None)


@pytest.mark.parametrize(("flagged", "verdict"), [(1, "inconclusive"), (2, "breaks")])
def test_without_labels_one_lost_flag_is_no_break(flagged, verdict):
    baseline = np.where(np.arange(200) < flagged, 0.51, 0.1)
    assert analyse(None, baseline, {NOISE: baseline - 0.02}).verdict == verdict


def test_the_time_estimate_allows_for_what_cannot_stop_early():
    common, rare = np.arange(6000) % 2, np.arange(6000) < 60
    classes = np.stack([common, rare], axis=1)
    usual = usual_share(classes[:, :1], AuditPlan())
    assert usual < usual_share(classes, AuditPlan()) < 0.25
    assert usual_share(classes, AuditPlan(tolerance=0.001)) == 1
    assert usual_share(classes, AuditPlan(floors=[Floor(measure="sensitivity", bar=0.9)])) > 0.5
