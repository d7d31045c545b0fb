"""The sections of a monitoring report that record alerts, events, rules and who signed."""

from collections.abc import Iterator, Sequence

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether

from overread.domain import wording
from overread.domain.alerts import ALERT_TITLES, NO_ALERT_CAVEAT, Alert
from overread.domain.inventory import EVENT_TITLES
from overread.domain.monitoring import Monitoring, Triggers
from overread.domain.monitoring_report import MonitoringReport
from overread.domain.rate_wording import day_text, selection_text, stratum_of, stratum_text
from overread.domain.register import FROM_CARD, NOT_RECORDED, Entry, value_text
from overread.domain.signature import Signer
from overread.domain.version import __version__
from overread.report.layout import facts, table, text

_ROOM_FOR_A_SECTION = 110
_LIMITS = (
    NO_ALERT_CAVEAT,
    "A flag rate is not an accuracy. It moves with the patients as well as with the tool, so an "
    "alert is a reason to look, not a finding that the tool is wrong.",
    "Intervals are 95%, for one period at a time. A period outside last year's interval is common "
    "and is not in itself an alert.",
    "Last year means the same days 52 weeks earlier, so that weekdays match.",
    "The tables list the latest 12 months. overread monitor --csv writes every period.",
    "The profile, events and notes are as the department entered them.",
)


def utc(timestamp: str) -> str:
    return timestamp.replace("T", " ").replace("+00:00", " UTC")


def alert_scope(alert: Alert) -> str:
    stratum = stratum_of(alert)
    part = f"; {stratum_text(*stratum) if stratum else alert.stratum}" if alert.stratum else ""
    return f"{alert.finding or 'All findings'}{part}"


def alerts(monitoring: Monitoring) -> Iterator[Flowable]:
    yield from section("Every alert")
    if monitoring.alerts:
        yield _alert_table(monitoring.alerts)
    else:
        yield text(f"None has been raised. {NO_ALERT_CAVEAT}")
    if monitoring.withdrawn:
        yield from section("Withdrawn alerts")
        yield text("These have notes, but the data, since corrected, no longer raise them.")
        yield _alert_table(monitoring.withdrawn)


def events(entry: Entry) -> Iterator[Flowable]:
    yield from section("Events")
    rows = [(day_text(at.date), EVENT_TITLES[at.kind], at.text) for at in entry.events]
    yield table(("Date", "Kind", "What"), rows, (1, 1.3, 6)) if rows else text("None is logged.")


def triggers(monitoring: Monitoring) -> Iterator[Flowable]:
    yield from section("Triggers")
    yield text(monitoring.triggers_text)
    header = ("Version", "Judges", "False alerts a year", "Tuned to", "Baseline", "Fixed")
    yield table(header, list(map(_trigger_row, monitoring.triggers)), (0.8, 1.6, 1.7, 1.4, 1, 3.2))


def profile(report: MonitoringReport) -> Iterator[Flowable]:
    entry = report.entry
    findings = "; ".join(f"{name} ({entry.threshold_text(name)})" for name in entry.findings)
    rows = {
        "Vendor": entry.vendor,
        "Versions listed": value_text(entry.versions),
        "Versions in results": value_text(entry.holdings.versions),
        "Intended use": entry.intended_use + f" ({FROM_CARD})" * entry.intended_use_from_card,
        "Findings": findings,
        "Owner": entry.owner,
        "Stop rule": entry.stop_rule,
        "Sends only positives": value_text(entry.positives_only),
    }
    yield from section("The tool's profile")
    cells = [(text(name, "head"), _lines(value or NOT_RECORDED)) for name, value in rows.items()]
    yield table(None, cells, (1, 4.6))
    if report.history:
        yield CondPageBreak(_ROOM_FOR_A_SECTION)
        yield text("Changes to the profile", "above_long_table")
        changes = [(utc(at.at), at.text()) for at in report.history]
        yield table(None, changes, (1, 3.4))


def limits(monitoring: Monitoring) -> Iterator[Flowable]:
    yield text("Notes and limits", "heading")
    notes = (note.replace("`", "") for note in monitoring.notes)
    yield from (text(each, "bullet") for each in (*notes, *_LIMITS))


def provenance(report: MonitoringReport, signer: Signer) -> Iterator[Flowable]:
    monitoring = report.monitoring
    filtered = " Filters change the charts and counts, never the alerts." * bool(monitoring.where)
    rows: list[tuple[str, str | Flowable]] = [
        ("Findings", ", ".join(monitoring.findings)),
        ("Filters", f"{selection_text(monitoring)}, by {monitoring.by}.{filtered}"),
        ("Run", f"{report.run}, {utc(report.created_at)}, Overread {__version__}"),
        ("Signer", f"{signer.name}, issued by {signer.issuer}"),
        ("Certificate", text(signer.fingerprint, "mono")),
    ]
    caveat = f" {wording.WORKSTATION_KEY_CAVEAT}" if signer.workstation_key else ""
    checking = "A printed copy carries no signature. Check the file with overread verify."
    yield KeepTogether(
        [text("About this report", "heading"), facts(rows), text(checking + caveat, "small")]
    )


def section(title: str) -> Iterator[Flowable]:
    """A heading that was kept with a long table would take the whole table to a new page."""
    yield CondPageBreak(_ROOM_FOR_A_SECTION)
    heading = text(title, "heading")
    heading.keepWithNext = False
    yield heading


def _lines(words: str) -> list[Flowable]:
    return [text(line, "cell") for line in words.splitlines() if line.strip()]


def _alert_table(listed: Sequence[Alert]) -> Flowable:
    rows = [
        (day_text(alert.date), list(_account(alert)), alert.status.capitalize())
        for alert in reversed(listed)
    ]
    return table(("Raised", "Reason and notes", "Status"), rows, (1.1, 6.2, 1.25))


def _account(alert: Alert) -> Iterator[Flowable]:
    about = [ALERT_TITLES[alert.kind], alert_scope(alert)]
    about += [f"since about {day_text(alert.since)}"] if alert.since else []
    about += [f"as expected again from {day_text(alert.until)}"] if alert.until else []
    about += [f"triggers version {alert.triggers}"] if alert.triggers else []
    yield text(alert.title, "head")
    yield text(alert.message, "cell")
    yield text("  ·  ".join((*about, alert.id)), "change")
    for note in alert.notes:
        yield text(f"{note.status.capitalize()} by {note.by}, {utc(note.at)}: {note.text}", "cell")


def _trigger_row(rules: Triggers) -> tuple[str, ...]:
    fixed = "As shipped with Overread"
    if rules.fixed_at:
        fixed = f"{utc(rules.fixed_at)} by {rules.by}: {rules.reason}"
    return (
        str(rules.version),
        f"From {day_text(rules.applies_from)}" if rules.applies_from else "From the start",
        f"At most {rules.false_alerts_per_year:g}",
        f"A {rules.change:.0%} change",
        f"{rules.baseline_weeks} weeks",
        fixed,
    )
