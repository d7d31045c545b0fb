"""The chart's figures, on results small enough to count by hand."""

import csv
from datetime import date, timedelta

import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from overread import InputError
from overread.demo.deployment import Deployment, simulate
from overread.domain.results import FAILED, INDETERMINATE, Results

MONDAY = date(2025, 1, 6)


def results_of(*groups):
    """Each group is a day, how many studies, how many of them flagged, and other columns."""
    rows = []
    for day, studies, flagged, *others in groups:
        for number in range(studies):
            usual = {"accession": f"A{len(rows)}", "finding": "Nodule", "flag": number < flagged}
            rows.append(usual | {"day": day.toordinal()} | (others[0] if others else {}))
    blanks = {"status": 0}
    names = {name for row in rows for name in row}
    return Results.build(
        **{name: [row.get(name, blanks.get(name, "")) for row in rows] for name in names}
    )


def day(offset):
    return MONDAY + timedelta(offset)


def test_failed_and_indeterminate_studies_are_not_negatives(stocked):
    run = stocked(
        results_of(
            (day(0), 30, 6),
            (day(6), 10, 2),
            (day(1), 5, 0, {"status": FAILED, "flag": -1}),
            (day(2), 3, 0, {"status": INDETERMINATE, "flag": -1}),
        )
    )
    (week,) = run("monitor")["periods"]
    counts = [week[at] for at in ("eligible", "analysed", "failed", "indeterminate", "flagged")]
    assert counts == [48, 40, 5, 3, 8]
    assert (week["start"], week["studies"], week["rate"]) == ("2025-01-06", 40, 0.2)
    assert (week["low"], week["high"]) == pytest.approx(proportion_confint(8, 40, method="wilson"))


def test_a_week_without_results_has_no_rate_and_one_without_flags_has_zero(stocked):
    run = stocked(results_of((day(0), 20, 2), (day(14), 20, 0)))
    assert [at["rate"] for at in run("monitor")["periods"]] == [0.1, None, 0.0]


def test_a_part_week_is_marked_and_meets_the_same_weekdays_of_last_year(stocked):
    run = stocked(
        results_of((day(0), 10, 1), (day(1), 10, 3), (day(5), 10, 9), (day(364 + 1), 10, 5))
    )
    last = run("monitor")["periods"][-1]
    assert (last["start"], last["partial"], last["rate"]) == ("2026-01-05", "2 of 7 days", 0.5)
    assert (last["last_year_studies"], last["last_year_rate"]) == (20, 0.2)


def test_year_one_is_compared_with_the_weeks_after_going_live(stocked):
    results = results_of((day(0), 10, 9), (day(7), 10, 1), (day(90), 10, 2), (day(91), 10, 8))
    result = stocked(results, go_live=day(7))("monitor")
    assert {(at["last_year_rate"], at["baseline_rate"]) for at in result["periods"]} == {
        (None, 0.15)
    }


def test_one_date_years_before_the_rest_does_not_become_the_baseline(stocked):
    result = stocked(results_of((date(2019, 5, 5), 1, 1), (day(0), 600, 60)))("monitor")
    assert [(at["start"], at["baseline_rate"]) for at in result["periods"]] == [("2025-01-06", 0.1)]
    assert "1 result from before 6 Jan 2025" in result["notes"][0]


def test_a_patients_repeated_studies_are_worth_one(stocked):
    patients = [(day(0), 4, 4 * (at < 5), {"patient_id": f"P{at}"}) for at in range(20)]
    (week,) = stocked(results_of(*patients))("monitor")["periods"]
    assert (week["studies"], week["flagged"]) == (80, 20)
    assert (week["low"], week["high"]) == pytest.approx(proportion_confint(5, 20, method="wilson"))


def test_a_study_that_two_versions_read_counts_once_unless_split_by_version(stocked):
    run = stocked(
        results_of(
            (day(0), 1, 0, {"accession": "old", "version": "1"}),
            (day(1), 1, 0, {"accession": "both", "version": "1"}),
            (day(1), 1, 1, {"accession": "both", "version": "2"}),
        )
    )
    assert [(at["studies"], at["flagged"]) for at in run("monitor")["periods"]] == [(2, 0)]
    split = run("monitor", split_by="version")["periods"]
    assert [(at["stratum"], at["studies"], at["flagged"]) for at in split] == [
        ("1", 2, 0),
        ("2", 1, 1),
    ]


@pytest.mark.parametrize(("by", "period"), [("week", "W-SUN"), ("month", "M")])
def test_filtered_and_split_counts_equal_those_of_pandas(stocked, by, period):
    results = simulate(Deployment(date(2024, 2, 7), 60, studies_a_week=120), seed=3)
    table = pd.DataFrame(
        {
            "day": pd.to_datetime(list(map(date.fromordinal, results.day.tolist()))),
            "flag": results.flag.astype(int),
            "scanner": results.scanner.texts(),
        }
    )[results.sex.equals("F") & (results.age >= 40) & (results.age < 65)]

    def counted(days):
        starts = days.dt.to_period(period).dt.start_time.dt.strftime("%Y-%m-%d")
        return table.groupby(["scanner", starts]).flag.agg(["size", "sum"]).T.to_dict("list")

    rows = stocked(results)("monitor", by=by, where=["sex=f", "age=40-64"], split_by="scanner")
    rows = {(at["stratum"], at["start"]): at for at in rows["periods"]}
    now = {key: [at["studies"], at["flagged"]] for key, at in rows.items() if at["studies"]}
    assert now == counted(table.day)
    earlier = counted(table.day + pd.Timedelta(weeks=52))
    whole = {key: at for key, at in rows.items() if at["last_year_studies"] and not at["partial"]}
    assert len(whole) >= 4
    for key, at in whole.items():
        assert [at["last_year_studies"], at["last_year_flagged"]] == earlier[key]


def test_an_exam_list_is_the_denominator_of_a_feed_of_positives(stocked):
    exams = results_of(*((day(at), 10, 0) for at in range(7)))
    positives = results_of(*((day(at), 1, 1, {"accession": f"A{10 * at}"}) for at in (1, 3, 4)))
    (week,) = stocked(positives, exams, positives_only=True)("monitor")["periods"]
    assert (week["studies"], week["flagged"]) == (70, 3)
    # For a feed that should answer for every study, the same silence is no negative.
    (week,) = stocked(positives, exams)("monitor")["periods"]
    assert (week["studies"], week["no_result"]) == (3, 67)


def test_an_outage_in_a_feed_of_positives_is_missing_data(stocked):
    exams = simulate(Deployment(MONDAY, 12), seed=4)
    week = (exams.day - MONDAY.toordinal()) // 7
    positives = exams[(exams.flag == 1) & ((week < 8) | (week > 9))]
    result = stocked(positives, exams, positives_only=True)("monitor")
    assert [at["rate"] is None for at in result["periods"]] == [at in (8, 9) for at in range(12)]
    assert [at["kind"] for at in result["alerts"]] == ["volume"]


def test_the_csv_carries_its_filter_and_no_formula(stocked, tmp_path):
    run = stocked(results_of((day(0), 4, 1, {"scanner": "=1+1", "sex": "F"}), (day(0), 3, 3)))
    run("monitor", where=["sex=F"], split_by="scanner", csv=tmp_path / "weeks.csv")
    (row,) = csv.DictReader((tmp_path / "weeks.csv").read_text("utf-8-sig").splitlines())
    assert (row["where"], row["stratum"], row["rate"]) == ("sex=F", "'=1+1", "0.25")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"where": ["scanner=CT9"]}, "There is: CT1"),
        ({"where": ["site=North"]}, "do not state it"),
        ({"where": ["colour=red"]}, "not a filter"),
        ({"finding": "Mass"}, "It has Nodule"),
        ({"as_of": "2024-01-01"}, "no results up to"),
        ({"as_of": "2999-01-01"}, "has not come yet"),
    ],
)
def test_a_view_that_cannot_be_drawn_says_why(stocked, arguments, cause):
    run = stocked(results_of((day(0), 4, 1, {"scanner": "CT1"})))
    with pytest.raises(InputError, match=cause):
        run("monitor", **arguments)
