from datetime import date

import numpy as np
import pytest
from scipy.stats import binom, binomtest, norm
from sklearn import metrics as sk

from overread.acceptance.analysis import Question, analyse
from overread.acceptance.sample_size import cases_for_share
from overread.domain.criteria import read_criteria
from overread.domain.errors import InputError
from overread.domain.results import FAILED, INDETERMINATE, Labels, Results
from overread.metrics.proportions import proportion
from overread.metrics.resampling import Resampling


def rows(of_type, first=0, **columns):
    size = len(next(iter(columns.values())))
    accessions = [f"A{number}" for number in range(first, first + size)]
    return of_type.build(accession=accessions, finding=["Mass"] * size, **columns)


def counted(found, missed, false=0, clear=0, require=(), **more):
    sizes = (found, missed, false, clear)
    labels = rows(Labels, value=np.repeat([1, 1, 0, 0], sizes))
    results = rows(Results, flag=np.repeat([1, 0, 1, 0], sizes))
    return analyse(Question(labels, results, read_criteria(require, ["Mass"]), **more))


def figure(analysis, metric):
    return next(each for each in analysis.results if each.metric == metric)


def test_figures_agree_with_scikit_learn_on_many_tied_scores():
    generator = np.random.default_rng(0)
    truth = generator.random(5000) < 0.3
    scores = (1 / (1 + np.exp(1 - 2 * truth - generator.normal(size=5000)))).round(3)
    flags = scores >= 0.5
    found = analyse(Question(rows(Labels, value=truth), rows(Results, score=scores, flag=flags)))
    for metric, expected in {
        "auroc": sk.roc_auc_score(truth, scores),
        "average_precision": sk.average_precision_score(truth, scores),
        "brier": sk.brier_score_loss(truth, scores),
        "sensitivity": sk.recall_score(truth, flags),
        "specificity": sk.recall_score(~truth, ~flags),
        "ppv": sk.precision_score(truth, flags),
        "npv": sk.precision_score(~truth, ~flags),
        "accuracy": sk.accuracy_score(truth, flags),
        "f1": sk.f1_score(truth, flags),
    }.items():
        assert figure(found, metric).value == pytest.approx(expected, abs=1e-12), metric
    # DeLong's standard error, from each case's share of the other class that it beats.
    wins = (np.sign(scores[truth][:, None] - scores[~truth]) + 1) / 2
    error = np.sqrt(wins.mean(1).var() / truth.sum() + wins.mean(0).var() / (~truth).sum())
    auroc = figure(found, "auroc")
    assert auroc.high - auroc.low == pytest.approx(2 * 1.96 * error, rel=0.1)
    assert sk.auc(*np.array(found.curves[0].roc).T) == pytest.approx(auroc.value, abs=0.002)


@pytest.mark.parametrize(("hits", "n"), [(0, 7), (17, 20), (30, 30)])
def test_a_share_has_the_exact_interval_which_copies_do_not_narrow(hits, n):
    events, expected = np.arange(n) < hits, binomtest(hits, n).proportion_ci()
    for copies in (1, 10):
        found = proportion(np.repeat(events, copies), np.repeat(np.arange(n), copies), "")
        assert (found.low, found.high) == pytest.approx(expected)


def test_patients_who_share_a_weight_give_the_same_spread():
    patients = np.arange(20_000) // 2
    values = np.repeat(np.random.default_rng(1).normal(size=10_000), 2)
    totals = Resampling(patients, 0, 500, 500).totals(np.arange(20_000), 0 * patients, 1, values)
    assert totals[1:].std() == pytest.approx(2 * 10_000**0.5, rel=0.15)


@pytest.mark.parametrize(
    ("found", "missed", "require", "verdict"),
    [
        (95, 5, "sensitivity>=0.85", "pass"),
        (90, 10, "Mass:sensitivity>=85%", "inconclusive"),
        (70, 30, "sensitivity>0.85", "fail"),
        (70, 30, "sensitivity<0.85", "pass"),
        (20, 0, "sensitivity>=0.85", "inconclusive"),
        (8, 0, "sensitivity>=0.5", "inconclusive"),
        (95, 5, "specificity>=0.1", "inconclusive"),
        (95, 5, "auroc>=0.1", "inconclusive"),
    ],
)
def test_the_whole_interval_decides(found, missed, require, verdict):
    assert counted(found, missed, require=[require]).checks[0].verdict == verdict


@pytest.mark.parametrize(
    "text",
    ["sensitivity", "sensitivity=0.8", "sensitivity>=85", "luck>=0.5", "Hernia:ppv>0.5", "ppv>nan"],
)
def test_a_bad_criterion_is_refused(text):
    with pytest.raises(InputError):
        read_criteria([text], ["Mass"])


def test_the_cases_needed_give_the_promised_chance():
    def chance(n):
        clears = [k for k in range(n + 1) if binomtest(k, n).proportion_ci().low >= 0.7]
        return binom.pmf(clears, n, 0.9).sum()

    check = counted(18, 2, 4, 56, ["sensitivity>=0.7"]).checks[0]
    assert chance(check.cases_needed) >= 0.8 > chance(check.cases_needed - 1)
    assert (check.positives_needed, check.expected) == (check.cases_needed, "pass")
    assert check.studies_needed == 4 * check.cases_needed
    assert cases_for_share(0.1, 0.3) == check.cases_needed


def test_it_says_when_no_number_of_cases_would_do():
    at_the_bar, perfection, below = (
        counted(*counts, require=[f"sensitivity>={bar}"]).checks[0]
        for counts, bar in (((17, 3), 0.85), ((20, 0), 1), ((16, 4), 0.85))
    )
    assert at_the_bar.cases_needed is perfection.cases_needed is None
    assert below.expected == "fail"
    assert all(each.advice.startswith("No number") for each in (at_the_bar, perfection, below))


def test_a_study_without_a_decision_is_not_a_negative():
    labels = rows(Labels, value=[1, 1, 1, 1, 0, 0, -1, 1])
    results = rows(
        Results, flag=[1, 0, -1, -1, 0, -1, 1], status=[0, 0, FAILED, INDETERMINATE, 0, FAILED, 0]
    )
    found = analyse(Question(labels, results))
    flow = found.flow[0]
    assert (figure(found, "sensitivity").n, figure(found, "specificity").n) == (2, 1)
    parts = (flow.analysed, flow.failed, flow.indeterminate, flow.no_result)
    assert [(part.studies, part.positives) for part in parts] == [(3, 2), (2, 1), (1, 1), (1, 1)]
    assert (flow.uncertain, flow.worst_case_sensitivity.value) == (1, 1 / 5)


def test_what_the_results_cannot_show_is_not_estimable():
    def why(metric, value, **results):
        found = analyse(Question(rows(Labels, value=value), rows(Results, **results)))
        return figure(found, metric).not_estimable

    assert "no threshold" in why("sensitivity", [1, 0], score=[0.9, 0.1])
    assert "no scores" in why("auroc", [1, 0], flag=[1, 0])
    assert "between 0 and 1" in why("ece", [1, 0], score=[90, 10])
    assert "depends on its flag" in why("auroc", [1, 0, 0], flag=[1, 1, 0], score=[1, 0.6, np.nan])
    half = [1] * 30 + [0] * 30
    assert "are labelled" in why("sensitivity", half, flag=[1] * 60 + [0] * 200)
    assert "hold only flagged" in why("sensitivity", half, flag=[1] * 25)


def test_daily_figures_follow_the_local_prevalence_and_volume():
    given = {"prevalences": {"Mass": 0.02}, "studies_per_day": 200}
    found = counted(90, 10, 8, 92, ["ppv>=0.5"], **given)
    local = found.local[0]
    # Of 200 studies 4 are positive: 3.6 true flags, and 8% of 196 false.
    assert local.missed_per_day.value == pytest.approx(0.4)
    assert local.false_flags_per_day.value == pytest.approx(15.68)
    assert local.ppv.value == pytest.approx(3.6 / 19.28)
    assert local.false_flags_per_day.high == pytest.approx(
        196 * binomtest(8, 100).proportion_ci().high
    )
    assert found.checks[0].verdict == "fail"
    dated = rows(Results, day=date(2025, 1, 1).toordinal() + np.arange(300) // 30)
    local = counted(90, 10, 8, 92, all_results=dated).local[0]
    assert (local.volume_from, local.prevalence) == ("results", 0.5)
    assert local.false_flags_per_day.value == pytest.approx(30 * 8 / 200)


def test_an_enriched_sample_gives_no_ppv_or_daily_figure_without_a_prevalence():
    def tested(flagged_elsewhere, elsewhere, **given):
        labels = rows(Labels, value=[1] * 100 + [0] * 100)
        sizes = (90, 10, 8, 92, flagged_elsewhere, elsewhere - flagged_elsewhere)
        results = rows(Results, flag=np.repeat([1, 0] * 3, sizes))
        criteria = read_criteria(["ppv>=0.5"], ["Mass"])
        found = analyse(Question(labels, results, criteria, studies_per_day=200, **given))
        return found.checks[0].verdict, found.local[0].missed_per_day.value

    assert tested(100, 1000) == ("inconclusive", None)
    given = {"prevalences": {"Mass": 0.02}, "chosen_by": "truth"}
    assert tested(100, 1000, **given) == ("fail", pytest.approx(0.4))
    assert tested(480, 1000) == tested(0, 3) == ("pass", pytest.approx(10))


def sampled(one_in, bar, unread=None, **more):
    """Every flag and some of the rest, of a tool that finds 280 of 400 and flags 160 of 3,600."""
    sizes = (280, 120, 160, 3440)
    truth, flag = np.repeat([1, 1, 0, 0], sizes), np.repeat([1, 0, 1, 0], sizes)
    read = (flag == 1) | (np.arange(4000) % one_in == 0)
    labels = rows(Labels, value=np.where(read, truth, -1))
    criteria = read_criteria([f"sensitivity>={bar}"], ["Mass"])
    results = rows(Results, flag=flag)
    return analyse(Question(labels if unread else labels[read], results, criteria, **more))


@pytest.mark.parametrize("unread", [None, "NA"])
@pytest.mark.parametrize("one_in", [4, 20])
def test_studies_chosen_by_their_flag_never_pass_on_a_flattered_sensitivity(one_in, unread):
    found = sampled(one_in, 0.85, unread)
    assert found.checks[0].verdict == "inconclusive"
    assert found.selections["Mass"].weighted["sensitivity"].value == pytest.approx(0.7)


def test_a_verdict_follows_how_the_studies_were_chosen_or_holds_either_way():
    by_flag, by_truth = (sampled(4, 0.85, chosen_by=at) for at in ("flag", "truth"))
    assert (by_flag.checks[0].verdict, by_flag.checks[0].value) == ("fail", pytest.approx(0.7))
    assert figure(by_flag, "specificity").value == pytest.approx(3440 / 3600)
    assert figure(by_flag, "accuracy").value is by_flag.local[0].missed_per_day.value is None
    assert (by_truth.checks[0].verdict, by_truth.checks[0].value) == ("pass", 280 / 310)
    # One in two could as well be a case-control set, whose sensitivity is 82%.
    assert [sampled(2, bar).checks[0].verdict for bar in (0.5, 0.75)] == ["pass", "inconclusive"]
    assert figure(sampled(20, 0.85), "sensitivity").value is None


def test_one_class_gives_no_figure_that_moves_with_prevalence():
    found = counted(95, 5, require=["ppv>=0.9"], studies_per_day=100)
    assert found.checks[0].verdict == "inconclusive"
    assert [at.metric for at in found.results if at.value is not None] == [
        "sensitivity",
        "flag_rate",
    ]
    assert found.local[0].missed_per_day.value is None


def test_a_weak_scanner_is_marked_even_where_no_criterion_fails():
    scanners = ["Mobile"] * 25 + ["Room"] * 100
    results = rows(Results, flag=np.repeat([0, 1, 0, 1], [9, 16, 3, 97]), scanner=scanners)
    criteria = read_criteria(["sensitivity>=0.8"], ["Mass"])
    found = analyse(Question(rows(Labels, value=[1] * 125), results, criteria))
    marks = [(at.group, at.value, at.fails) for at in found.subgroups if at.lags]
    assert (found.checks[0].verdict, marks) == ("pass", [("Mobile", 16 / 25, False)])


def test_a_difference_in_auroc_agrees_with_delongs_paired_test():
    generator = np.random.default_rng(2)
    truth = np.arange(1000) < 300
    shared = 1.5 * truth + generator.normal(size=1000)
    one, two = (shared + spread * generator.normal(size=1000) for spread in (0.4, 0.7))
    labels, ours, theirs = (
        rows(Labels, value=truth),
        *(rows(Results, score=at) for at in (one, two)),
    )
    found = analyse(Question(labels, ours, other=theirs)).differences[-1]
    wins = np.subtract(*((at[truth][:, None] > at[~truth]) * 1.0 for at in (one, two)))
    error = np.sqrt(wins.mean(1).var() / 300 + wins.mean(0).var() / 700)
    assert found.change.value == pytest.approx(wins.mean())
    assert found.change.high - found.change.low == pytest.approx(2 * 1.96 * error, rel=0.1)
    assert norm.isf(found.p_value / 2) == pytest.approx(abs(wins.mean()) / error, rel=0.1)


def test_a_comparison_is_mcnemars_test_on_the_studies_that_both_answered():
    labels = rows(Labels, value=[1] * 60 + [0] * 40)
    ours = rows(Results, flag=[1] * 52 + [0] * 48)
    theirs = rows(Results, 2, flag=[0] * 14 + [1] * 38 + [0] * 44)
    found, cleared, ranked = analyse(Question(labels, ours, other=theirs)).differences
    assert (found.change.n, found.only_tested_right, found.only_other_right) == (58, 14, 2)
    assert found.change.value == pytest.approx(12 / 58)
    # Bonett and Price add one study to each kind of disagreement.
    reach = norm.isf(0.025) * np.sqrt((18 / 60 - (12 / 60) ** 2) / 60)
    assert (found.change.low, found.change.high) == pytest.approx((0.2 - reach, 0.2 + reach))
    assert found.p_value == pytest.approx(binomtest(14, 16).pvalue)
    assert found.p_adjusted == pytest.approx(2 * found.p_value)
    assert [at.outcome for at in (found, cleared, ranked)] == [
        "better",
        "no difference shown",
        "not estimable",
    ]
