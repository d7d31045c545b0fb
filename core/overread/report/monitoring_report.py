"""A monitoring PDF: what a governance committee needs on page one, and the record after it."""

from collections.abc import Iterator
from datetime import date

from reportlab.platypus import Flowable, PageBreak

from overread.domain.alerts import NO_ALERT_CAVEAT, Alert
from overread.domain.audit import Verdict
from overread.domain.monitoring import Monitoring
from overread.domain.monitoring_report import MonitoringReport
from overread.domain.rate_series import latest, series_of
from overread.domain.rate_wording import day_text, selection_text
from overread.domain.register import NOT_RECORDED
from overread.domain.signature import Signer
from overread.report import monitoring_figures as figures
from overread.report import monitoring_record as record
from overread.report.decline_section import decline_section
from overread.report.document import build_pdf
from overread.report.drift_section import drift_section
from overread.report.layout import Content, banner, first_page, table, text

_ALERTS_ON_PAGE_ONE = 3
_LONGEST_NAME, _LONGEST_QUOTE = 80, 400


def monitoring_pdf(report: MonitoringReport, signer: Signer) -> bytes:
    monitoring = report.monitoring
    story = [
        first_page(_page_one(report, signer)),
        PageBreak(),
        *figures.case_flow(report),
        *record.alerts(monitoring),
        *record.events(report.entry),
        *(part for at in monitoring.findings for part in figures.finding_section(report, at)),
        *decline_section(report.decline, report.reviews),
        *drift_section(report.drift, report.as_of),
        *record.triggers(monitoring),
        *record.profile(report),
        *record.limits(monitoring),
        *record.provenance(report, signer),
    ]
    return build_pdf(story, report.title, f"Monitoring {report.run}")


def _page_one(report: MonitoringReport, signer: Signer) -> Iterator[Flowable]:
    monitoring, status = report.monitoring, report.monitoring.status
    as_of = f" AS OF {day_text(report.as_of).upper()}" if report.as_of else ""
    yield text(f"OVERREAD  ·  MONITORING REPORT{as_of}", "kicker")
    yield text(report.entry.name, "title")
    # Never the colour of a pass: outputs alone cannot show that a tool works.
    colour: Verdict = "inconclusive" if status.standing == "no_alert" else "worse"
    said = [text(status.headline, "verdict"), text(_shortened(status.detail))]
    caveat = [text(NO_ALERT_CAVEAT, "small")] * (NO_ALERT_CAVEAT not in status.detail)
    yield banner(colour, [*said, *caveat])
    yield from _subject(report, signer)
    if monitoring.findings:
        yield from _chart(monitoring)
    yield from _open_alerts(monitoring)


def _subject(report: MonitoringReport, signer: Signer) -> Iterator[Flowable]:
    entry, span = report.entry, latest(report.monitoring)
    pairs = (
        {
            "Vendor": entry.vendor,
            "Period": report.covered(span) if span else "",
        },
        {"Version": entry.version_text, "Go-live": _day(entry.go_live)},
        {"Owner": entry.owner, "Next review": _day(entry.review_date, entry.review_overdue)},
        {"Signed by": signer.name, "Report date": record.utc(report.created_at)},
    )
    short = table(None, [_cells(pair, _LONGEST_NAME) for pair in pairs], (1, 2.6, 1, 2.4))
    short.spaceAfter = 0
    yield short
    long = ({"Intended use": entry.intended_use}, {"Stop rule": entry.stop_rule})
    yield table(None, [_cells(row, _LONGEST_QUOTE) for row in long], (1, 6))


def _cells(facts: dict[str, str], longest: int) -> list[str | Flowable]:
    return [
        cell
        for name, value in facts.items()
        for cell in (text(name, "head"), _shortened(value, longest) or NOT_RECORDED.capitalize())
    ]


def _day(day: date | None, overdue: bool = False) -> str:
    return day_text(day) + " (overdue)" * overdue if day else ""


def _chart(monitoring: Monitoring) -> Iterator[Flowable]:
    findings = monitoring.findings
    counts = {
        finding: figures.totals(
            [at for one in series_of(monitoring, finding) for at in one.periods]
        )
        for finding in findings
    }
    alerted = [alert.finding for alert in _unclosed(monitoring) if alert.finding in findings]
    finding = next(filter(None, alerted), max(findings, key=lambda at: counts[at]["flagged"]))
    yield text(f"Flag rate: {_shortened(finding, _LONGEST_NAME)}", "heading")
    yield figures.rate_chart(monitoring, finding)
    caption = f"{_shortened(selection_text(monitoring))}."
    # A study that two versions have read would be counted twice.
    if monitoring.split != "version":
        caption += (
            " Of {eligible:,} eligible, {analysed:,} analysed, {failed:,} failed, "
            "{indeterminate:,} indeterminate and {no_result:,} with no result; {flagged:,} flagged."
        ).format(**counts[finding])
    if len(findings) > 1:
        why = "has the foremost open alert" if alerted else "is flagged most often"
        caption += f" Of the {len(findings)} findings in this report, this one {why}."
    yield text(caption, "small")


def _open_alerts(monitoring: Monitoring) -> Iterator[Flowable]:
    unclosed = _unclosed(monitoring)
    yield text("Open alerts", "heading")
    if not unclosed:
        closed = f" {len(monitoring.alerts):,} closed: see Every alert." * bool(monitoring.alerts)
        yield text(f"None for the findings in this report.{closed}")
        return
    rows: list[tuple[Content, ...]] = [
        (
            day_text(alert.date),
            [
                text(_shortened(alert.title, 2 * _LONGEST_NAME), "head"),
                text(_shortened(alert.message), "cell"),
                text(_shortened(record.alert_scope(alert), 2 * _LONGEST_NAME), "change"),
            ],
            alert.status.capitalize(),
        )
        for alert in unclosed[:_ALERTS_ON_PAGE_ONE]
    ]
    yield table(None, rows, (1.1, 6.2, 1.25))
    if rest := unclosed[_ALERTS_ON_PAGE_ONE:]:
        yield text(f"And {len(rest):,} more, listed under Every alert.", "small")


def _unclosed(monitoring: Monitoring) -> list[Alert]:
    """Those that nobody has taken up come first, and then the newest."""
    alerts = [alert for alert in reversed(monitoring.alerts) if alert.status != "closed"]
    return sorted(alerts, key=lambda alert: alert.status != "open")


def _shortened(words: str, longest: int = _LONGEST_QUOTE) -> str:
    return words if len(words) <= longest else f"{words[:longest]}… (in full later)"
