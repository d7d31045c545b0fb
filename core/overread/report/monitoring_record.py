"""The sections of a monitoring report that record alerts, events, rules and who signed.

Long text is set as paragraphs: a table cannot break a row that is just taller than a page.
"""

from collections.abc import Iterator
from itertools import groupby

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
    yield text("Every alert", "heading")
    if not monitoring.alerts:
        yield text(f"None has been raised. {NO_ALERT_CAVEAT}")
    for alert in reversed(monitoring.alerts):
        yield from _account(alert, alert.status)
    if monitoring.withdrawn:
        yield text("Withdrawn alerts", "heading")
        yield text("These have notes, but the data, since corrected, no longer raise them.")
    for alert in reversed(monitoring.withdrawn):
        yield from _account(alert, "withdrawn")


def events(entry: Entry) -> Iterator[Flowable]:
    heading = text("Events", "heading")
    # Otherwise a long table would move whole to the next page, with its heading.
    heading.keepWithNext = False
    yield from (CondPageBreak(_ROOM_FOR_A_SECTION), heading)
    rows = [(day_text(at.date), EVENT_TITLES[at.kind], at.text) for at in entry.events]
    yield table(("Date", "Kind", "What"), rows, (1, 1.3, 6)) if rows else text("None is logged.")


def triggers(monitoring: Monitoring) -> Iterator[Flowable]:
    yield text("Triggers", "heading")
    yield text(monitoring.triggers_text)
    header = ("Version", "Judges", "False alerts a year", "Tuned to", "Baseline")
    yield table(header, list(map(_trigger_row, monitoring.triggers)), (0.6, 1, 1, 1, 1))
    for rules in monitoring.triggers:
        origin = "is as shipped with Overread."
        if rules.fixed_at:
            origin = f"was fixed on {utc(rules.fixed_at)} by {rules.by}: {rules.reason}"
        yield text(f"Version {rules.version} {origin}", "small")


def profile(report: MonitoringReport) -> Iterator[Flowable]:
    entry = report.entry
    rows = {
        "Vendor": entry.vendor,
        "Versions listed": value_text(entry.versions),
        "Versions in the results": value_text(entry.holdings.versions),
        "Owner": entry.owner,
        "Findings": "; ".join(f"{name} ({entry.threshold_text(name)})" for name in entry.findings),
        "Sends only positives": value_text(entry.positives_only),
    }
    yield text("The tool's profile", "heading")
    yield from (text(f"{name}: {value or NOT_RECORDED}", "bullet") for name, value in rows.items())
    use = "Intended use" + f", {FROM_CARD}" * entry.intended_use_from_card
    for title, passage in ((use, entry.intended_use), ("Stop rule", entry.stop_rule)):
        yield text(title, "subheading")
        yield from map(text, (passage or "Not recorded.").splitlines())
    if report.history:
        yield text("Changes to the profile", "subheading")
    for at, made in groupby(report.history, lambda change: change.at):
        yield text(utc(at), "small")
        yield from (text(change.text(), "bullet") for change in made)


def limits(monitoring: Monitoring) -> Iterator[Flowable]:
    yield text("Notes and limits", "heading")
    notes = (note.replace("`", "") for note in monitoring.notes)
    yield from (text(each, "bullet") for each in (*notes, *_LIMITS))


def provenance(report: MonitoringReport, signer: Signer) -> Iterator[Flowable]:
    monitoring, findings = report.monitoring, report.monitoring.findings
    filtered = " Filters change the charts and counts, never the alerts." * bool(monitoring.where)
    rows: list[tuple[str, str | Flowable]] = [
        ("Findings", findings[0] if len(findings) == 1 else f"All {len(findings)}"),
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


def _account(alert: Alert, status: str) -> Iterator[Flowable]:
    about = [ALERT_TITLES[alert.kind], alert_scope(alert)]
    since = "labelled from" if alert.kind == "performance" else "since about"
    about += [f"{since} {day_text(alert.since)}"] if alert.since else []
    about += [f"as expected again from {day_text(alert.until)}"] if alert.until else []
    about += [f"triggers version {alert.triggers}"] if alert.triggers else []
    yield text(f"{day_text(alert.date)}: {alert.title} ({status})", "subheading")
    yield text(alert.message)
    yield text("  ·  ".join((*about, alert.id)), "small")
    for note in alert.notes:
        signed = f"{note.status.capitalize()} by {note.by}, {utc(note.at)}"
        yield text(f"{signed}: {note.text}", "bullet")


def _trigger_row(rules: Triggers) -> tuple[str, ...]:
    return (
        str(rules.version),
        f"From {day_text(rules.applies_from)}" if rules.applies_from else "From the start",
        f"Set for {rules.false_alerts_per_year:g}",
        f"A {rules.change:.0%} change",
        f"{rules.baseline_weeks} weeks",
    )
