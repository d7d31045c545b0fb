"""A tool's alerts: why each was raised, and what people did about it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QSizePolicy, QWidget

from overread.domain.alerts import ALERT_TITLES, Alert, AlertStatus
from overread.domain.monitoring import Monitoring
from overread.domain.rate_wording import alert_title, day_text, percent
from overread.domain.wording import label_text, local_time
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    column,
    holder,
    label,
    mark,
    row,
    set_content,
)

_ORDER: tuple[AlertStatus, ...] = ("open", "acknowledged", "closed")


def paragraph(text: str, role: str = "") -> QLabel:
    """A long word in it cannot widen the column."""
    widget = label(text, role)
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    widget.setSizePolicy(policy)
    return widget


class AlertList(QScrollArea):
    chosen = Signal(object)
    note_wanted = Signal(object, str)
    """The alert, and the status that the note gives it."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cards: list[AlertCard] = []
        self._listed: object = None

    def show_alerts(self, monitoring: Monitoring) -> None:
        listed = (monitoring.tool.name, monitoring.alerts, monitoring.withdrawn)
        if listed == self._listed:
            return
        self._listed, several = listed, len(monitoring.tool.holdings.findings) > 1
        newest_first = monitoring.alerts[::-1]
        alerts = sorted(newest_first, key=lambda at: _ORDER.index(at.status))
        self.cards = [AlertCard(self, alert, several) for alert in alerts]
        parts: list[QWidget] = list(self.cards)
        if not alerts:
            advice = (
                "Alerts appear here when the flag rate, the case mix, the scores or the volume "
                "move beyond what the triggers allow. To learn whether it misses cases, review a "
                "sample on the Performance tab."
            )
            parts += [label("No alert has been raised", "strong"), paragraph(advice, "muted")]
        if monitoring.withdrawn:
            parts.append(paragraph("No longer raised, as the results have changed:", "muted"))
            parts += [_withdrawn(alert) for alert in monitoring.withdrawn]
        set_content(self, holder(column(*parts, STRETCH)))

    def pick_out(self, marked: str | None) -> None:
        """With none chosen, the most pressing is open to read."""
        for position, card in enumerate(self.cards):
            pressing = marked is None and position == 0 and card.alert.status != "closed"
            card.set_state(chosen=card.alert.id == marked, opened=pressing)
            if card.alert.id == marked:
                self.ensureWidgetVisible(card, 0, 0)


class AlertCard(QFrame):
    def __init__(self, owner: AlertList, alert: Alert, name_finding: bool) -> None:
        super().__init__()
        self.setObjectName("alert")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(f"{alert_title(alert)}, {alert.status}")
        self.alert, self._owner = alert, owner
        status = label(alert.status.capitalize(), "strong", wrap=False)
        mark(status, "inconclusive" if alert.status == "closed" else "worse")
        finding = label_text(alert.finding) if name_finding and alert.finding else ""
        about = filter(None, (day_text(alert.date), ALERT_TITLES[alert.kind], finding))
        verbs: dict[AlertStatus, tuple[tuple[str, AlertStatus], ...]] = {
            "open": (("Acknowledge", "acknowledged"), ("Close", "closed")),
            "acknowledged": (("Add a note", "acknowledged"), ("Close", "closed")),
            "closed": (("Reopen", "acknowledged"),),
        }
        buttons = (
            button(text, partial(owner.note_wanted.emit, alert, to), "tool")
            for text, to in verbs[alert.status]
        )
        self.details = holder(
            column(
                paragraph(alert.message),
                paragraph(_facts(alert), "small"),
                *_history(alert),
                row(*buttons, STRETCH, gap=6),
                gap=6,
            )
        )
        heading = row(status, (paragraph(" · ".join(about), "small"), 1))
        title = paragraph(alert_title(alert), "strong")
        self.setLayout(column(heading, title, self.details, gap=3, margin=9))

    def set_state(self, *, chosen: bool, opened: bool) -> None:
        self.details.setVisible(chosen or opened)
        self.setProperty("chosen", chosen)
        self.style().unpolish(self)
        self.style().polish(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._owner.chosen.emit(self.alert)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._owner.chosen.emit(self.alert)
        else:
            super().keyPressEvent(event)


def _facts(alert: Alert) -> str:
    facts = []
    if alert.adjusted_rate is not None and percent(alert.adjusted_rate) not in alert.message:
        facts.append(f"Adjusted for case mix: {percent(alert.adjusted_rate)}.")
    if alert.since and alert.kind == "performance":
        facts.append(f"Labelled from {day_text(alert.since)}; when it began is not known.")
    elif alert.since:
        facts.append(f"Began about {day_text(alert.since)}.")
    if alert.until:
        facts.append(f"Over by {day_text(alert.until)}.")
    if alert.triggers:
        facts.append(f"Triggers version {alert.triggers}.")
    return " ".join(facts)


def _history(alert: Alert) -> list[QWidget]:
    return [
        holder(
            column(
                paragraph(
                    f"{note.status.capitalize()} by {note.by}, {local_time(note.at)}", "small"
                ),
                paragraph(note.text),
                gap=0,
            )
        )
        for note in alert.notes
    ]


def _withdrawn(alert: Alert) -> QWidget:
    title = paragraph(f"{day_text(alert.date)}: {alert_title(alert)}", "strong")
    return holder(column(title, *_history(alert), gap=4))
