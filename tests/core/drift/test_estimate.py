from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from overread import Session
from overread.domain.errors import InputError
from overread.domain.results import Labels, Results
from overread.drift.calibration import fit
from overread.drift.trust import estimate_finding
from support.deployed import stock_tool

JANUARY, FEBRUARY = date(2025, 1, 10).toordinal(), date(2025, 2, 10).toordinal()
STUDIES = 8000


def results_of(scores, day=JANUARY, **columns):
    size = len(scores)
    return Results.build(
        accession=[f"A{at}" for at in range(size)],
        finding=["Bleed"] * size,
        day=np.broadcast_to(day, size),
        score=scores,
        flag=np.asarray(scores) >= 0.5,
        **columns,
    )


@pytest.fixture(scope="module")
def overconfident():
    """A tool whose odds are twice as extreme as they should be, and the truth."""
    chance = np.random.default_rng(0)
    odds = chance.normal(-2, 1.6, STUDIES)
    results = results_of(expit(2 * odds), np.repeat([JANUARY, FEBRUARY], STUDIES // 2))
    return results, (chance.random(STUDIES) < expit(odds)).astype(int)


def estimated(results, truth=None, rows=(), *, vouched=False, source=""):
    rows = np.flatnonzero(rows)
    labels = Labels.build(
        accession=[f"A{at}" for at in rows],
        finding=["Bleed"] * len(rows),
        value=[truth[at] for at in rows],
        source=[source] * len(rows),
    )
    return estimate_finding(results, results, labels, None, vouched)


def test_a_worked_case_through_the_command(tmp_path):
    # 100 flags at 0.8 hold 80 cases, and 400 others at 0.05 hide 20.
    results = results_of([0.8] * 100 + [0.05] * 400)
    stock_tool(tmp_path, "vouched", results, calibrated=True)
    stock_tool(tmp_path, "unproven", results)
    with Session(tmp_path) as session:
        answer = session.run("estimate", tool="vouched", period="2025-01")
        with pytest.raises(InputError, match="not known to be calibrated"):
            session.run("estimate", tool="unproven")
        with pytest.raises(InputError, match="no dated results in this period"):
            session.run("estimate", tool="vouched", period="2024")
    (finding,) = answer["findings"]
    values = [finding["period"][at]["value"] for at in ("sensitivity", "specificity", "ppv")]
    assert values == pytest.approx([0.8, 0.95, 0.8])
    missed = finding["period"]["missed"]
    assert (missed["low"], missed["value"], missed["high"]) == pytest.approx((12, 20, 29), abs=1)
    assert finding["calibration"][0]["basis"] == "vouched"
    assert "not measurements" in answer["assumptions"][0]


def test_the_curve_is_a_logistic_regression(overconfident):
    results, truth = overconfident
    clear = results.flag == 0
    model = sm.Logit(truth[clear], sm.add_constant(logit(results.score[clear]))).fit(disp=0)
    chances = fit(results, truth, as_odds=True).banded(np.array([0.2]), 0)[1][:, 0]
    expected = model.get_prediction([[1, logit(0.2)]])
    assert chances[0] == pytest.approx(expected.predicted[0], abs=0.005)
    assert np.quantile(chances, [0.025, 0.975]) == pytest.approx(expected.conf_int()[0], abs=0.005)


def test_labels_correct_the_scores_and_outrank_the_record(overconfident):
    results, truth = overconfident
    january = results.day == JANUARY
    true = truth[~january & (results.flag == 0)].sum()
    on_trust = estimated(results, vouched=True).months[1].missed
    found = estimated(results, truth, january, vouched=True)
    fewer = estimated(results, truth, january & (np.arange(STUDIES) % 8 == 0)).months[1].missed
    missed = found.months[1].missed
    assert found.calibration[0].basis == "labels"
    assert on_trust.high < missed.low < true < missed.high
    assert fewer.high - fewer.low > 1.5 * (missed.high - missed.low)


def test_labels_for_every_flag_and_a_sample_of_the_rest_will_do(overconfident):
    results, truth = overconfident
    missed = estimated(results, truth, results.flag | (np.arange(STUDIES) % 10 == 0)).period.missed
    assert missed.low < truth[results.flag == 0].sum() < missed.high


def test_labels_that_cannot_show_calibration_are_turned_away(overconfident):
    results, truth = overconfident
    flagged, some = results.flag == 1, np.arange(STUDIES) % 10 == 0
    for rows, reason in (
        (flagged, "0 patients that were not flagged"),
        (np.arange(STUDIES) < 50, "and needs 20"),
        (some | (truth == 1), "not a fair sample"),
        (flagged | some | (truth == 1), "not a fair sample"),
    ):
        assert reason in estimated(results, truth, rows).not_estimable
    assert "No study" in estimated(results, truth, some, source="queue 1").not_estimable
    assert "labels disagree" in estimated(results, truth, flagged, vouched=True).not_estimable


def test_calibration_is_not_carried_to_another_version_or_a_far_higher_flag_rate(overconfident):
    results, truth = overconfident
    january = results.day == JANUARY
    upgraded = results_of(results.score, results.day, version=np.where(january, "1", "2"))
    found = estimated(upgraded, truth, january)
    assert (found.period.studies, len(found.months)) == (STUDIES // 2, 1)
    assert "Version 2" in found.notes[1]
    drifted = results_of(np.where(january, results.score, results.score**0.1), results.day)
    assert "may no longer hold" in estimated(drifted, truth, january).months[1].missed.not_estimable


def test_an_estimate_is_withheld_where_a_review_of_its_own_studies_refutes_it(overconfident):
    results, truth = overconfident
    january, read = results.day == JANUARY, np.arange(STUDIES) % 20 == 0
    labels = Labels.build(
        accession=results.accession,
        finding=results.finding,
        value=truth,
        source=np.where(january, "", "R1"),
    )
    # The same scores and flag rate, but now no flag is right.
    wrong = replace(labels, value=np.where(january | (results.flag == 0), truth, 0))
    sound, refuted = (
        estimate_finding(results, results, at[january | read], None, False).months[1]
        for at in (labels, wrong)
    )
    assert sound.text.startswith("4,000 studies, 200 labelled. Estimated: missed cases ≈")
    assert "labels disagree" in refuted.specificity.not_estimable


def test_scores_for_flagged_studies_alone_give_no_estimate(overconfident):
    results = overconfident[0]
    silent = replace(results, score=np.where(results.flag, results.score, np.nan))
    assert "have no score" in estimated(silent, vouched=True).not_estimable
    scaled = replace(results, score=results.score * 100)
    assert "outside 0 to 1" in estimated(scaled, vouched=True).not_estimable


def test_repeat_studies_of_a_patient_narrow_no_interval():
    once = estimated(results_of([0.8, 0.2] * 100), vouched=True).period.ppv
    repeats = results_of([0.8, 0.2] * 900, patient_id=[str(at % 200) for at in range(1800)])
    often = estimated(repeats, vouched=True).period.ppv
    assert often.high - often.low == pytest.approx(once.high - once.low, rel=0.15)
