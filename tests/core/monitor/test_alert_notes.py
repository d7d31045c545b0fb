"""What people do about alerts and triggers, and the words for where a tool stands."""

from datetime import date, timedelta

import numpy as np
import pytest

from overread import InputError
from overread.demo.deployment import Deployment, simulate
from overread.domain.alerts import NO_ALERT_CAVEAT

FIRST = date(2024, 1, 1)


def hospital(factor, weeks=80):
    def change(week, scanner):
        return np.where(week >= 65, factor, 1)

    return simulate(Deployment(FIRST, weeks, wobble=0.04, change=change), seed=6)


def test_an_alert_is_acknowledged_and_closed_with_notes_that_outlast_new_results(stocked):
    run = stocked(hospital(1.8)[hospital(1.8).day < (FIRST + timedelta(weeks=72)).toordinal()])
    (alert,) = run("monitor")["alerts"]
    run("alert acknowledge", alert=alert["id"], note="Asked the vendor", by="Imaging lead")
    assert run("monitor")["status"]["standing"] == "acknowledged"
    run("alert close", alert=alert["id"], note="The threshold was changed")
    status = run("monitor", as_of=FIRST + timedelta(weeks=72))["status"]
    assert status["detail"].startswith("A closed alert's change has not ended")

    (later,) = stocked(hospital(1.8))("monitor")["alerts"]
    assert (later["id"], later["status"]) == (alert["id"], "closed")
    assert [at["text"] for at in later["notes"]] == [
        "Asked the vendor",
        "The threshold was changed",
    ]


def test_notes_are_kept_when_corrected_results_withdraw_their_alert(stocked):
    run = stocked(hospital(1.8))
    run("alert acknowledge", alert=run("monitor")["alerts"][0]["id"], note="A faulty export?")
    result = stocked(hospital(1))("monitor")
    assert result["alerts"] == []
    assert result["withdrawn"][0]["notes"][0]["text"] == "A faulty export?"


def test_closing_needs_a_note_and_a_known_alert(stocked):
    run = stocked(hospital(1.8))
    with pytest.raises(InputError, match="blank"):
        run("alert close", alert=run("monitor")["alerts"][0]["id"], note=" ")
    with pytest.raises(InputError, match="has no alert"):
        run("alert close", alert="unknown", note="Done")


def test_new_triggers_leave_the_weeks_already_seen_to_the_old(stocked):
    run = stocked(hospital(1.35))
    before = run("monitor")["alerts"]
    run("triggers set", false_alerts_per_year=0.05, change=1, reason="Too many alerts")
    after = run("monitor")
    assert before
    assert after["alerts"] == before
    assert after["triggers"][1]["applies_from"] == str(FIRST + timedelta(weeks=80))
    assert "0.05 false alerts a year" in after["triggers_text"]
    with pytest.raises(InputError, match="baseline cannot be changed"):
        run("triggers set", baseline_weeks=20, reason="Longer")


def test_no_alert_is_never_a_claim_that_the_tool_works(stocked):
    run = stocked(hospital(1))
    status = run("monitor", as_of=FIRST + timedelta(weeks=60))["status"]
    assert (status["standing"], status["detail"]) == ("no_alert", NO_ALERT_CAVEAT)
    early = run("monitor", as_of=FIRST + timedelta(weeks=5))["status"]
    assert early["headline"] == "Not being watched"
    assert run("monitor")["status"]["headline"] == "No recent results"


def test_a_watched_folder_that_is_gone_shows_in_the_tools_status(stocked, tmp_path):
    monday = date.today() - timedelta(days=date.today().weekday(), weeks=16)
    run = stocked(simulate(Deployment(monday, 16, season=0, wobble=0), seed=6))
    (tmp_path / "feed").mkdir()
    run("results watch", folder=tmp_path / "feed")
    assert run("monitor")["status"]["standing"] == "no_alert"
    (tmp_path / "feed").rmdir()
    run("results sync")
    assert run("monitor")["status"]["headline"] == "Results may be missing"
