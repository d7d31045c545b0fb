"""Decisions that are recorded with a name and a reason."""

from contextlib import suppress

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from overread.domain.alerts import Alert, AlertStatus
from overread.domain.errors import InputError
from overread.domain.monitoring import Triggers
from overread.domain.rate_wording import alert_title, day_text
from overread.operations.monitoring.alerts import acknowledge_alert, close_alert, person
from overread.operations.monitoring.triggers import set_triggers
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.basics import STRETCH, label, row


class _SignedOff(FormDialog):
    def ask_why_and_who(self, title: str, hint: str) -> None:
        self.note = QPlainTextEdit(placeholderText=hint, tabChangesFocus=True)
        self.note.setFixedHeight(90)
        self.note.setAccessibleName(title)
        self.by = QLineEdit(maxLength=100)
        self.by.setAccessibleName("Your name")
        with suppress(InputError):
            self.by.setText(person(None))
        self.form.addRow(title, self.note)
        self.form.addRow(
            "", label("It goes into signed reports: name no patient.", "small", wrap=False)
        )
        self.form.addRow("Your name", self.by)

    def why_and_who(self) -> tuple[str, str]:
        why, who = self.note.toPlainText().strip(), self.by.text().strip()
        if not why:
            raise InputError("Write a few words on why, for whoever reads this later.")
        if not who:
            raise InputError("Give your name.")
        return why, who


class AlertNoteDialog(_SignedOff):
    def __init__(
        self, parent: QWidget, backend: Backend, tool: str, alert: Alert, status: AlertStatus
    ) -> None:
        self._closing = status == "closed"
        title, verb = {
            "open": ("Acknowledge an alert", "Acknowledge"),
            "acknowledged": ("Add a note to an alert", "Add note"),
            "closed": ("Reopen an alert", "Reopen"),
        }[alert.status]
        if self._closing:
            title, verb = "Close an alert", "Close alert"
        intro = f"{day_text(alert.date)}: {alert_title(alert)}. {alert.message}"
        super().__init__(parent, backend, title, intro, verb)
        self._subject = {"tool": tool, "alert": alert.id}
        hint = "What was found, and done" if self._closing else "Who is looking into it, and how"
        self.ask_why_and_who("Note", hint)

    def send(self) -> None:
        note, by = self.why_and_who()
        operation = close_alert if self._closing else acknowledge_alert
        arguments = {**self._subject, "note": note, "by": by}
        self.run("Saving the note", operation, arguments, lambda _: None)


class TriggersDialog(_SignedOff):
    def __init__(self, parent: QWidget, backend: Backend, tool: str, current: Triggers) -> None:
        intro = (
            f"Version {current.version + 1} will judge only the weeks after the latest result. "
            "Earlier weeks and their alerts stay as they were judged."
        )
        super().__init__(parent, backend, "Set new triggers", intro, "Set triggers")
        self._tool, self._current = tool, current
        self.change = QSpinBox(minimum=10, maximum=100, suffix="%")
        self.change.setValue(round(100 * current.change))
        self.false_alerts = QDoubleSpinBox(minimum=0.05, maximum=6, singleStep=0.1)
        self.false_alerts.setValue(current.false_alerts_per_year)
        fields = (
            (
                "Change to catch",
                self.change,
                "Relative, 10 to 100. 30% takes a rate of 10% to 13%.",
            ),
            (
                "False alerts a year",
                self.false_alerts,
                "0.05 to 6. With fewer, true ones come later.",
            ),
        )
        for title, field, hint in fields:
            field.setAccessibleName(title)
            field.setFixedWidth(80)
            self.form.addRow(title, row(field, label(hint, "small", wrap=False), STRETCH))
        self.ask_why_and_who("Reason", "Why the triggers should change")
        self.change.setFocus()

    def send(self) -> None:
        reason, by = self.why_and_who()
        arguments: dict[str, object] = {"tool": self._tool, "reason": reason, "by": by}
        # The boxes round, which must not pass for a change.
        if self.change.value() != round(100 * self._current.change):
            arguments["change"] = self.change.value() / 100
        if self.false_alerts.value() != round(self._current.false_alerts_per_year, 2):
            arguments["false_alerts_per_year"] = self.false_alerts.value()
        self.run("Setting the triggers", set_triggers, arguments, lambda _: None)
