"""What alerts say of plain changes. How often they are right is measured by a benchmark."""

import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from overread.demo.deployment import SCANNERS, Deployment, simulate
from overread.domain.columns import Coded
from overread.domain.inventory import Event
from overread.domain.monitoring import Triggers
from overread.domain.results import FAILED
from overread.monitor.step_filter import Reading, StepFilter, design
from overread.monitor.watch import watch

FIRST = date(2023, 1, 2)
ONSET = 70
CHANGED = FIRST + timedelta(weeks=ONSET)
MOBILE = SCANNERS.index("Mobile")


def hospital(**settings):
    return simulate(Deployment(FIRST, ONSET + 30, **{"wobble": 0.04, **settings}), seed=5)


def alerts_of(results, events=(), last=None):
    last = last.toordinal() if last else int(results.day.max())
    return watch(results[results.day <= last], [Triggers()], events, last).alerts


def times(factor, until=np.inf, scanner=None):
    def change(week, scanners):
        where = True if scanner is None else scanners == scanner
        return np.where((week >= ONSET) & (week < until) & where, factor, 1)

    return change


def during(results, days, start=CHANGED):
    return (results.day >= start.toordinal()) & (results.day < start.toordinal() + days)


def test_a_season_alone_raises_nothing():
    assert alerts_of(hospital()) == ()


@pytest.mark.parametrize(("factor", "word"), [(1.6, "more"), (0.5, "less")])
def test_a_lasting_step_is_one_alert_whose_rate_is_that_of_its_weeks(factor, word):
    results = hospital(change=times(factor))
    (alert,) = alerts_of(results)
    assert (alert.kind, alert.stratum, alert.until) == ("rate", None, None)
    assert f"{word} often" in alert.title
    assert CHANGED < alert.date < CHANGED + timedelta(weeks=5)
    inside = during(results, (alert.date - alert.since).days + 1, alert.since)
    assert alert.rate == pytest.approx(results.flag[inside].mean())
    assert alert.rate / alert.expected_rate == pytest.approx(factor, rel=0.25)


def test_a_return_to_normal_ends_the_episode_and_raises_nothing():
    (alert,) = alerts_of(hospital(change=times(1.8, until=ONSET + 10)))
    assert abs(alert.until - (CHANGED + timedelta(weeks=10))) <= timedelta(weeks=3)


@pytest.mark.parametrize(("first", "then"), [(0.6, 0), (1.5, 0), (1.5, 5)])
def test_a_far_worse_fault_within_an_episode_is_a_new_alert(first, then):
    def change(week, scanner):
        return np.select([week >= ONSET + 14, week >= ONSET], [then, first], 1)

    _, second = alerts_of(hospital(change=change))
    assert timedelta(weeks=14) < second.date - CHANGED < timedelta(weeks=16)


def test_a_tool_that_starts_to_flag_or_flags_everything_is_blamed_as_a_whole():
    for change in (lambda week, scanner: week >= ONSET, times(100, until=ONSET + 6)):
        (alert,) = alerts_of(hospital(change=change), last=CHANGED + timedelta(weeks=6))
        assert (alert.kind, alert.stratum, alert.date) == ("rate", None, CHANGED + timedelta(6))


@pytest.mark.parametrize(("week", "studies"), [(6, 500), (ONSET, 8)])
def test_a_tool_that_stops_flagging_is_reported_in_its_baseline_and_at_low_volume(week, studies):
    results = hospital(studies_a_week=studies)
    dead = during(results, 999, FIRST + timedelta(weeks=week))
    (alert,) = alerts_of(replace(results, flag=results.flag * ~dead))
    assert (alert.kind, alert.rate, alert.until) == ("rate", 0, None)


def test_patient_classes_that_a_feed_begins_to_state_are_no_change_in_rate():
    results = hospital()
    stated = np.where(during(results, 999), results.patient_class.codes, 2)
    classes = Coded(stated, (*results.patient_class.values, ""))
    assert alerts_of(replace(results, patient_class=classes)) == ()


def test_a_feed_that_fades_slowly_is_missing_data():
    results = hospital()
    reaching = np.exp(np.minimum(CHANGED.toordinal() - results.day, 0) / 150)
    alerts = alerts_of(results[np.random.default_rng(0).random(len(results)) < reaching])
    assert [(at.kind, at.until) for at in alerts] == [("volume", None)]


@pytest.mark.parametrize(
    "settings",
    [
        {"change": times(1.5)},
        {"change": times(3, scanner=MOBILE)},
        {"inpatient_share": lambda week: np.where(week >= ONSET, 0.55, 0.3)},
    ],
)
def test_an_alert_is_dated_the_first_day_on_which_it_could_be_raised(settings):
    results = hospital(**settings)
    alert = alerts_of(results)[0]
    (then,) = alerts_of(results, last=alert.date)
    assert (then.id, then.date, then.message) == (alert.id, alert.date, alert.message)
    assert alerts_of(results, last=alert.date - timedelta(1)) == ()


def test_one_scanner_is_named_with_the_event_that_was_logged_near_it():
    events = [
        Event(id="1", date=CHANGED, kind="protocol", text="New detector"),
        Event(id="2", date=FIRST, kind="other", text="Long ago"),
    ]
    (alert,) = alerts_of(hospital(change=times(3, scanner=MOBILE), studies_a_week=2000), events)
    assert (alert.kind, alert.stratum) == ("rate", "scanner=Mobile")
    assert "New detector" in alert.message
    assert "Long ago" not in alert.message


def test_a_new_version_is_named():
    results = hospital(change=times(1.6))
    results = replace(results, version=Coded(during(results, 999).astype(int), ("1", "2")))
    assert [at.stratum for at in alerts_of(results)] == ["version=2"]


def test_more_inpatients_are_case_mix_and_the_adjusted_rate_removes_them():
    (alert,) = alerts_of(hospital(inpatient_share=lambda week: np.where(week >= ONSET, 0.55, 0.3)))
    assert alert.kind == "case_mix"
    assert "Inpatient" in alert.title
    # Inpatients are flagged four times as often.
    assert alert.rate / alert.adjusted_rate == pytest.approx(2.65 / 1.9, abs=0.08)


def test_a_holiday_fortnight_without_outpatients_is_no_new_case_mix():
    def share(week):
        return np.where((week >= ONSET) & (week < ONSET + 2), 0.9, 0.3)

    assert alerts_of(hospital(inpatient_share=share)) == ()


def test_a_change_of_mix_does_not_hide_a_change_of_rate():
    results = hospital(
        inpatient_share=lambda week: np.where(week >= ONSET, 0.55, 0.3), change=times(0.55)
    )
    assert sorted(at.kind for at in alerts_of(results)) == ["case_mix", "rate"]


def test_scores_that_move_under_the_threshold_are_a_score_alert():
    results = hospital(score_shift=lambda week: 0.3 * (week >= ONSET))
    assert [at.kind for at in alerts_of(results)] == ["score"]


def test_an_outage_is_one_alert_of_missing_data():
    results = hospital()
    (alert,) = alerts_of(results[~during(results, 14)])
    assert (alert.kind, alert.since, alert.until) == ("volume", CHANGED, CHANGED + timedelta(14))
    assert alert.date == CHANGED + timedelta(4)


def test_a_long_weekend_is_not_an_outage():
    results = hospital()
    assert alerts_of(results[~during(results, 4, CHANGED + timedelta(4))]) == ()


def test_a_silent_scanner_is_named():
    results = hospital()
    (alert,) = alerts_of(results[~(during(results, 21) & results.scanner.equals("Mobile"))])
    assert (alert.kind, alert.stratum) == ("volume", "scanner=Mobile")


def test_a_rise_in_failures_is_missing_data_and_no_fall_in_rate():
    results = hospital()
    failed = during(results, 28) & (np.arange(len(results)) % 3 == 0)
    results = replace(
        results,
        status=np.where(failed, FAILED, results.status),
        flag=np.where(failed, -1, results.flag),
    )
    (alert,) = alerts_of(results)
    assert (alert.kind, alert.since) == ("volume", CHANGED)
    assert "not negatives" in alert.message


def test_the_filters_evidence_is_the_likelihood_ratio_of_all_the_weeks_at_once(monkeypatch):
    weeks, onset, step, variance = 24, 17, 0.3, 0.02
    monkeypatch.setattr(StepFilter, "_wobble", lambda self, known: 0 * known)
    monkeypatch.setattr(StepFilter, "_caution", lambda self: 1)
    one, terms = np.ones(1), design(np.arange(weeks))
    steps = step * (np.arange(weeks) >= onset)
    seen = np.random.default_rng(0).normal(0, variance**0.5, weeks) + steps
    start = now = StepFilter.start(0 * one, one, np.array([[0.2, 0.05, 0.02]]), 0.1 * one)
    for turn in range(weeks):
        error = seen[turn] - now.state @ terms[turn]
        reading = Reading(error, variance * one, one > 0, step * one, np.inf * one)
        now = now.after(turn, terms[turn], reading)

    joint = multivariate_normal(
        cov=terms @ start.covariance[0] @ terms.T + variance * np.eye(weeks)
    )
    either_way = 0.7 * joint.pdf(seen - steps) + 0.3 * joint.pdf(seen + steps)
    assert now.evidence(step * one)[0, onset] == pytest.approx(np.log(either_way / joint.pdf(seen)))


def test_a_scanner_that_saturates_a_common_finding_gives_no_impossible_figure():
    def change(week, scanner):
        return np.where(week >= ONSET + 8 * (scanner != MOBILE), 20, 1)

    alerts = alerts_of(hospital(flag_rate=0.4, change=change))
    assert alerts[0].stratum == "scanner=Mobile"
    for alert in alerts:
        assert ("more often" in alert.title) == (alert.rate > alert.expected_rate)
        assert max(map(float, re.findall(r"([\d.]+)%", alert.message))) <= 100
