"""The parts of a tool's record, each on a card."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from overread.domain.inventory import EVENT_TITLES, Event
from overread.domain.rate_wording import day_text, days_text
from overread.domain.register import FROM_CARD, NOT_RECORDED, Change, Entry, VersionSeen
from overread.domain.wording import count, local_time
from overread.operations.tools.showing import ToolShown
from overread_desktop.widgets.basics import STRETCH, button, card, column, label, mark, row

_RECENT_CHANGES = 6
_LONGEST_QUOTE = 120


def profile_card(tool: Entry, *buttons: QWidget) -> QWidget:
    review = _value(day_text(tool.review_date) if tool.review_date else "", "strong")
    if tool.review_overdue:
        review.setText(f"{review.text()}, overdue")
        mark(review, "worse")
    glance = {
        "Vendor": _value(tool.vendor, "strong"),
        "Current version": _value(tool.version, "strong"),
        "Owner": _value(tool.owner, "strong"),
        "Go-live": _value(day_text(tool.go_live) if tool.go_live else "", "strong"),
        "Next review": review,
    }
    use = f"Intended use, {FROM_CARD}" if tool.intended_use_from_card else "Intended use"
    passages = {use: _value(tool.intended_use), "Stop rule": _value(tool.stop_rule)}
    heading = row((_value(tool.name, "heading"), 1), *buttons)
    return card(heading, _titled(glance), _titled(passages), gap=14)


def findings_card(tool: Entry) -> QWidget:
    held, rows = tool.holdings, []
    for name in dict.fromkeys((*tool.findings, *held.findings)):
        remark = ", no results yet" * (held.results > 0 and name not in held.findings)
        threshold = tool.threshold_text(name).capitalize() + remark
        rows.append((_value(name), _value(threshold, "muted")))
    traits = [
        "It sends only positives, so the exam list is its denominator." * tool.positives_only,
        "Its owner vouches that its scores are probabilities here." * tool.calibrated,
    ]
    return card(
        label("Findings and thresholds", "heading"),
        _grid(rows, (1, 1)) if rows else label("None yet. List them with Edit.", "muted"),
        *(label(trait, "muted") for trait in traits if trait),
    )


def versions_card(tool: ToolShown) -> QWidget:
    seen = {at.version: at for at in tool.versions_seen}
    rows = [
        (_value(name), _value(_seen_text(seen.get(name), name in tool.versions), "muted"))
        for name in reversed(dict.fromkeys((*tool.versions, *seen)))
    ]
    advice = "None is listed, and the results name none. List them with Edit."
    return card(
        label("Versions", "heading"), _grid(rows, (1, 4)) if rows else label(advice, "muted")
    )


def events_card(
    tool: Entry, on_add: Callable[[], object], on_remove: Callable[[Event], object]
) -> QWidget:
    rows = []
    for event in reversed(tool.events):
        remove = button("Remove", partial(on_remove, event), "tool")
        remove.setAccessibleName(f"Remove the event of {day_text(event.date)}")
        kind = label(EVENT_TITLES[event.kind], "muted", wrap=False)
        rows.append((label(day_text(event.date), wrap=False), kind, _value(event.text), remove))
    advice = (
        "Log each upgrade, new scanner and change of protocol. They are drawn on the charts, "
        "where they often explain an alert."
    )
    return card(
        row(label("Events", "heading"), STRETCH, button("Log an event", on_add)),
        _grid(rows, (0, 0, 1, 0)) if rows else label(advice, "muted"),
    )


def history_card(changes: Sequence[Change], on_more: Callable[[], object] | None) -> QWidget:
    """With `on_more`, only the newest are shown, and cut short."""
    shown = changes[-_RECENT_CHANGES:] if on_more else changes
    longest = _LONGEST_QUOTE if on_more else None
    rows = [
        (label(local_time(at.at), "muted", wrap=False), _value(at.text(longest)))
        for at in reversed(shown)
    ]
    for when, _ in rows:
        when.setAlignment(Qt.AlignmentFlag.AlignTop)
    is_cut = len(shown) < len(changes) or any(at.text(longest) != at.text() for at in shown)
    more = [button("Show all", on_more, "tool")] if on_more and is_cut else []
    return card(
        row(label("Changes to the profile", "heading", wrap=False), STRETCH, *more),
        _grid(rows, (0, 1)) if rows else label("Each edit will be listed here.", "muted"),
    )


def _seen_text(seen: VersionSeen | None, listed: bool) -> str:
    if seen is None:
        return "Not named in the results"
    days = days_text(seen.first, seen.last) if seen.first and seen.last else "undated"
    return f"{count(seen.studies, 'study')}, {days}" + ". Not listed in the profile" * (not listed)


def _value(text: str, role: str = "") -> QLabel:
    widget = label(text, role) if text else label(NOT_RECORDED.capitalize(), "muted")
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    # One long word must not push the card out of the window.
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    widget.setSizePolicy(policy)
    return widget


def _titled(values: dict[str, QLabel]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    for position, (title, value) in enumerate(values.items()):
        grid.addLayout(column(_value(title, "small"), value, STRETCH, gap=2), 0, position)
        grid.setColumnStretch(position, 1)
    return grid


def _grid(rows: Sequence[Sequence[QWidget]], stretches: Sequence[int]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(6)
    for number, cells in enumerate(rows):
        for position, cell in enumerate(cells):
            grid.addWidget(cell, number, position)
    for position, stretch in enumerate(stretches):
        grid.setColumnStretch(position, stretch)
    return grid
