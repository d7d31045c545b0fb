"""The author's dialog for a committee report, and the approver's."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from overread.domain.errors import InputError
from overread.operations.approving_reports import Countersigned, countersign
from overread.operations.committee.writing import LONGEST_DECISION, CommitteeWritten, committee
from overread.operations.listing import Contents
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import KeyFields, SaveDialog, documents_path
from overread_desktop.widgets.basics import choose, chooser, label
from overread_desktop.widgets.path_field import PathField

_LETTER_COUNTRIES = (QLocale.Country.UnitedStates, QLocale.Country.Canada)


def tool_names(contents: Contents | None) -> list[str]:
    tools = contents.deployed_first if contents else []
    return [at.name for at in tools if contents and not contents.candidate(at.name)]


class CommitteeDialog(SaveDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, on_done: Callable[[CommitteeWritten], object]
    ) -> None:
        intro = (
            "One PDF with all the evidence on a tool. You sign it as its author, and the approver "
            "signs after you."
        )
        super().__init__(parent, backend, "Committee report", intro, "Sign as author", "x.pdf")
        self._on_done, self._suggested = on_done, self.out.path()
        self.tool = chooser("Tool", ((name, name) for name in tool_names(backend.contents)), 30)
        self.decision = QLineEdit(maxLength=LONGEST_DECISION)
        self.decision.setAccessibleName("Decision sought")
        self.decision.setPlaceholderText("Such as: to keep it in use, but not on the mobile unit")
        self.paper = chooser("Paper", (("A4", "a4"), ("US Letter", "letter")))
        choose(self.paper, "letter" if QLocale().territory() in _LETTER_COUNTRIES else "a4")
        self.images = QCheckBox("Include the images of explained cases")
        self.images.setChecked(True)
        self.form.insertRow(0, "Tool", self.tool)
        self.form.insertRow(1, "Decision sought", self.decision)
        self.form.insertRow(2, "Paper", self.paper)
        self.keys = KeyFields(self.form, backend)
        self.form.addRow("", self.images)
        self.tool.currentIndexChanged.connect(self._suggest_name)
        self._suggest_name()

    def send(self) -> None:
        arguments = {
            "tool": self.tool.currentData(),
            "decision": self.decision.text(),
            "paper": self.paper.currentData(),
            "out": self.destination(),
            "no_images": not self.images.isChecked(),
            **self.keys.arguments(),
        }
        self.run("Writing the committee report", committee, arguments, self._on_done)

    def _suggest_name(self) -> None:
        if self.out.path() == self._suggested:
            stem = f"committee-{date.today()}-{self.tool.currentData()}"
            self._suggested = documents_path(stem).with_suffix(".pdf")
            self.out.set_path(self._suggested)


class ApproveDialog(SaveDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        file: Path | None,
        on_done: Callable[[Countersigned], object],
    ) -> None:
        intro = (
            "Your signature approves the decision sought on page one. Read the report first. It "
            "is signed only if it is unchanged since its author signed it."
        )
        name = f"{file.stem if file else 'committee-report'}-approved.pdf"
        super().__init__(parent, backend, "Approve a report", intro, "Sign as approver", name)
        self._on_done = on_done
        self.file = PathField("Report", "file", "PDF (*.pdf)")
        self.file.set_path(file)
        self.form.insertRow(0, "Report", self.file)
        self.keys = KeyFields(self.form, backend, personal=True)
        self.note = QLineEdit(
            maxLength=200, placeholderText="Optional, such as the minute's number"
        )
        self.note.setAccessibleName("Note")
        self.form.addRow("Note", self.note)
        self.form.addRow("", label("No key of your own? Make one in Settings.", "small"))

    def send(self) -> None:
        if self.file.path() is None:
            raise InputError("Choose the report that its author has signed.")
        if self.keys.key.path() is None:
            raise InputError("Choose your own key file, or your token's library.")
        arguments = {"file": self.file.path(), "note": self.note.text(), **self.keys.arguments()}
        arguments["out"] = self.destination()
        self.run("Signing as approver", countersign, arguments, self._on_done)
