"""Beside the chart: its alerts, the triggers that raise them, and notes on its figures."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from overread.domain.alerts import NO_ALERT_CAVEAT
from overread.domain.monitoring import Monitoring, Triggers
from overread.domain.rate_wording import day_text
from overread.domain.wording import local_time
from overread_desktop.pages.monitor.rates.alert_list import AlertList, paragraph
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    column,
    holder,
    label,
    row,
    scrolling,
    set_content,
)


class Side(QTabWidget):
    triggers_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.alerts, self.triggers, self.notes = AlertList(), scrolling(), scrolling()
        for tab, title in ((self.alerts, "Alerts"), (self.triggers, "Triggers"), (self.notes, "")):
            self.addTab(tab, title)

    def show_monitoring(self, monitoring: Monitoring) -> None:
        self.alerts.show_alerts(monitoring)
        waiting, notes = sum(at.status != "closed" for at in monitoring.alerts), monitoring.notes
        self.setTabText(0, f"Alerts ({waiting})" if waiting else "Alerts")
        self.setTabText(2, f"Notes ({len(notes)})" if notes else "Notes")
        change = row(button("Set new triggers…", self.triggers_wanted.emit, "tool"), STRETCH)
        versions = map(_version, reversed(monitoring.triggers))
        text = paragraph(monitoring.triggers_text)
        set_content(self.triggers, holder(column(text, change, *versions, STRETCH, gap=12)))
        said = (*map(paragraph, notes), paragraph(NO_ALERT_CAVEAT, "muted"))
        set_content(self.notes, holder(column(*said, STRETCH, gap=12)))


def _version(triggers: Triggers) -> QWidget:
    weeks = f"from {day_text(triggers.applies_from)}" if triggers.applies_from else "from the start"
    origin = "As Overread ships."
    if triggers.fixed_at:
        origin = f"Set by {triggers.by}, {local_time(triggers.fixed_at)}: {triggers.reason}"
    rule = f"{triggers.change:.0%} change; {triggers.false_alerts_per_year:g} false alerts a year."
    title = label(f"Version {triggers.version}, {weeks}", "strong")
    return holder(column(title, paragraph(rule), paragraph(origin, "small"), gap=1))
