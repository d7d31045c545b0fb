"""What a tool's feed holds."""

from datetime import date

from PySide6.QtWidgets import QGridLayout, QWidget

from overread.domain.rate_wording import days_text
from overread.domain.wording import count, join, label_text
from overread.operations.results.viewing import FeedState
from overread_desktop.pages.monitor.feed.wording import for_window
from overread_desktop.widgets.basics import STRETCH, card, label, mark, row

_FINDINGS_NAMED = 4


def results_card(feed: FeedState, *buttons: QWidget) -> QWidget:
    held, statuses = feed.tool.holdings, feed.statuses
    heading = row(label("Results held", "heading", wrap=False), STRETCH, *buttons)
    if not held.results:
        advice = "None yet. Import a table, HL7 messages or DICOM structured reports."
        return card(heading, label(advice, "muted"))
    names = list(map(label_text, held.findings))
    findings = join(names) if len(names) <= _FINDINGS_NAMED else count(len(names), "finding")
    days = days_text(held.first, held.last) if held.first and held.last else "undated"
    undated = f" {count(feed.undated, 'result')} without a date." * bool(
        held.first and feed.undated
    )
    figures = {
        "Analysed": statuses.analysed,
        "Flagged": statuses.flagged,
        **({"Awaiting a threshold": statuses.no_threshold} if statuses.no_threshold else {}),
        "Failed": statuses.failed,
        "Indeterminate": statuses.indeterminate,
        "Blank": statuses.no_result,
    }
    grid = QGridLayout()
    grid.setVerticalSpacing(0)
    for position, (title, amount) in enumerate(figures.items()):
        grid.addWidget(label(f"{amount:,}", "heading", wrap=False), 0, position)
        grid.addWidget(label(title, "small", wrap=False), 1, position)
    each = " A study counts once for each finding." * (len(names) > 1)
    span = label(f"{count(feed.studies, 'study')}, {days}: {findings}.{undated}{each}", "muted")
    cautions = [label(for_window(note)) for note in feed.notes]
    for caution in cautions:
        mark(caution, "worse")
    return card(heading, grid, span, *cautions, gap=10)


def exams_card(feed: FeedState, add: QWidget) -> QWidget:
    heading = row(label("Eligible exams", "heading", wrap=False), STRETCH, add)
    if not feed.exams:
        advice = (
            "A list from the RIS shows the exams that the tool never answered. If the tool sends "
            "only positives, the flag rate needs one."
        )
        return card(heading, label(advice, "muted"))
    days = days_text(*map(date.fromordinal, feed.exam_days)) if feed.exam_days else "undated"
    rule = (
        "The tool sends only positives, so a listed exam without a result counts as negative."
        if feed.tool.profile.positives_only
        else "A listed exam without a result counts as unanswered, not as negative."
    )
    return card(heading, label(f"{count(feed.exams, 'exam')}, {days}"), label(rule, "muted"))
