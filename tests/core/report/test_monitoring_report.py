import io
from datetime import date

from overread.domain.alerts import NO_ALERT_CAVEAT, AlertNote
from overread.domain.inventory import Event, Profile
from overread.domain.monitoring import Status, Triggers
from overread.domain.monitoring_report import MonitoringReport
from overread.domain.register import changes, entry
from overread.domain.signature import Signer
from overread.report.monitoring_report import monitoring_pdf
from support.monitorings import FINDING, MONDAY, alert, monitoring_of, week
from support.pdf import pdf_text

NOW = "2025-06-01T09:00:00+00:00"
SIGNER = Signer(name="Signing key", issuer="Root", fingerprint="ab" * 32, workstation_key=False)


def pdf(monitoring, as_of=None, **stated):
    profile = Profile(**stated)
    listed = entry(monitoring.tool.model_copy(update={"profile": profile}), None, date(2025, 6, 1))
    history = tuple(changes(Profile(), profile, NOW))
    return monitoring_pdf(
        MonitoringReport("run-7", NOW, monitoring, listed, history, as_of), SIGNER
    )


def pages(monitoring, **stated):
    return pdf_text(io.BytesIO(pdf(monitoring, **stated)))


def test_page_one_serves_a_committee_and_the_rest_gives_every_count():
    periods = [
        week(0, 10, 100, (5, 50), failed=3, indeterminate=2, no_result=1),
        week(1, 0, 0, no_result=90),
        week(2, 4, 40, partial="3 of 7 days"),
    ]
    stated = {"vendor": "Example", "versions": ("1.0", "2.7"), "owner": "Chest lead"}
    stated |= {"stop_rule": "Stop below 80%", "review_date": date(2025, 5, 31)}
    first, *rest = pages(monitoring_of(periods, where={"scanner": "CT2"}), **stated)
    needed = ("Example", "2.7", "Chest lead", "6 to 26 Jan 2025", "Stop below 80%", "Scanner: CT2")
    for words in (*needed, "31 May 2025 (overdue)", NO_ALERT_CAVEAT, "Signing key", "run-7"):
        assert words in first
    assert "✔" not in first
    record = " ".join(rest)
    assert f"{FINDING} 236 140 3 2 91 14" in record
    # Wilson's intervals for 10 of 100 and 5 of 50.
    assert "6 to 12 Jan 2025 106 100 3 2 1 10 10.0% (5.5 to 17.4) 10.0% (4.3 to 21.4) 50" in record
    assert "13 to 19 Jan 2025 90 0 0 0 90 0 No results" in record
    assert "20 to 26 Jan 2025, 3 of 7 days" in record
    assert "Set for 0.4" in record


def crowded(findings, weeks):
    note = AlertNote(at=NOW, by="Physics", status="closed", text="探测器已校准。" * 500)
    alerts = [
        alert(weeks * number // 40, id=f"a{number}", finding=findings[-1], title=f"Alert {number}.")
        for number in range(40)
    ]
    alerts[39] = alerts[39].model_copy(update={"status": "closed", "notes": (note,)})
    alerts[38] = alerts[38].model_copy(update={"message": "<b>Why</b> & how. " * 60})
    fixed = Triggers(version=2, fixed_at=NOW, by="Lead", reason="Fewer false alerts")
    return monitoring_of(
        [week(at, 9 + at % 5, 100, (9, 99), finding=to) for to in findings for at in range(weeks)],
        name="胸部" * 50,
        events=[Event(id="e", date=MONDAY, kind="upgrade", text="升级" * 100)],
        findings=findings,
        alerts=alerts,
        withdrawn=[alert(1, title="Since corrected")],
        triggers=(Triggers(), fixed),
        status=Status(standing="alert", headline="39 open alerts", detail=""),
    )


LONG = {"vendor": "V" * 200, "intended_use": "用途" * 2000, "stop_rule": "Stop. " * 600 + "Finis"}


def test_many_alerts_and_long_text_lose_nothing_and_keep_page_one_whole():
    first, second, *rest = pages(crowded((FINDING, "气胸"), 60), **LONG)
    for words in ("39 open alerts", "Flag rate: 气胸", "<b>Why</b> & how.", "And 36 more"):
        assert words in first
    assert "Alert 39." not in first
    assert "Case flow" in second
    record = " ".join((second, *rest))
    assert all(f"Alert {number}." in record for number in range(40))
    assert (record.count("探"), record.count("Finis")) == (500, 2)
    # The charts quote the start of the event too.
    assert "升级" * 100 in record.replace(" ", "")
    for words in (
        "Case flow",
        "Since corrected (withdrawn)",
        "by Lead: Fewer false alerts",
        "Latest 12 months",
    ):
        assert words in record


def test_a_split_report_counts_each_stratum_and_does_not_add_versions_up():
    periods = [week(0, 5, 50 + number, stratum=f"v{number}") for number in range(10)]
    first, *rest = pages(monitoring_of(periods, split="version"), as_of=date(2025, 1, 8))
    assert "AS OF 8 JAN 2025" in first
    assert "Period 6 to 8 Jan 2025" in first
    assert "eligible" not in first
    record = " ".join(rest)
    assert all(f"{FINDING}, v{at} {50 + at} {50 + at} 0 0 0 5" in record for at in range(10))
    assert "For 2 more values of version" in record
