from datetime import date

from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain.inventory import EVENT_TITLES
from overread.operations.tools.events import add_event
from overread.operations.tools.fields import LONGEST_LINE
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.pages.monitor.record.tool_dialog import DATE_HINT, checked_date
from overread_desktop.widgets.basics import chooser


class EventDialog(FormDialog):
    def __init__(self, parent: QWidget, backend: Backend, tool: str) -> None:
        intro = "It is drawn on the tool's charts and reports, so keep patient details out of it."
        super().__init__(parent, backend, "Log an event", intro, "Log event")
        self._tool = tool
        self.date = QLineEdit(date.today().isoformat(), placeholderText=DATE_HINT)
        kinds = {**EVENT_TITLES, "other": "Something else"}
        self.kind = chooser("Kind", [(title, kind) for kind, title in kinds.items()])
        self.text = QLineEdit(placeholderText="Such as: Version 2.2", maxLength=LONGEST_LINE)
        self.form.addRow("Took effect on", self.date)
        self.form.addRow("Kind", self.kind)
        self.form.addRow("What happened", self.text)

    def send(self) -> None:
        arguments = {
            "tool": self._tool,
            "date": checked_date("Took effect on", self.date.text()),
            "kind": self.kind.currentData(),
            "text": self.text.text(),
        }
        self.run("Logging an event", add_event, arguments, lambda event: None)
