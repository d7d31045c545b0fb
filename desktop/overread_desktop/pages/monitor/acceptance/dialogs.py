"""Fixing criteria, and starting an acceptance test."""

from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain.errors import InputError
from overread.domain.inventory import Tool
from overread.domain.wording import local_time
from overread.operations.accepting.accepting import accept
from overread.operations.accepting.criteria import AcceptanceHistory, set_criteria
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.pages.monitor.acceptance.criteria_editor import CriteriaEditor
from overread_desktop.pages.monitor.performance.dialogs import WAYS_OF_CHOOSING
from overread_desktop.widgets.basics import chooser, label, row
from overread_desktop.widgets.path_field import PathField

_TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"


def _editor(tool: Tool, history: AcceptanceHistory) -> CriteriaEditor:
    findings = tool.holdings.findings or tuple(tool.profile.findings)
    return CriteriaEditor(findings, history.in_force.require if history.in_force else ())


def _field(name: str, hint: str) -> QLineEdit:
    field = QLineEdit(placeholderText=hint)
    field.setAccessibleName(name)
    return field


class CriteriaDialog(FormDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, tool: Tool, history: AcceptanceHistory
    ) -> None:
        intro = (
            "Agree what the tool must show before you test it. Criteria are dated, earlier "
            "versions are kept, and each report says whether they came before the labels."
        )
        super().__init__(parent, backend, "Set the criteria", intro, "Set criteria")
        self._tool = tool
        self.criteria = _editor(tool, history)
        self.note = _field("Note", "Who agreed them, and why")
        self.form.addRow("Require", self.criteria)
        self.form.addRow("Note", self.note)

    def send(self) -> None:
        if not (require := self.criteria.texts()):
            raise InputError("Give at least one criterion its number.")
        arguments = {"tool": self._tool.name, "require": require, "note": self.note.text()}
        self.run("Setting the criteria", set_criteria, arguments, lambda _: None)


class AcceptDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        tool: Tool,
        history: AcceptanceHistory,
    ) -> None:
        intro = (
            "The table needs each study's accession number or file, and 1 or 0 for each finding."
        )
        super().__init__(parent, backend, "New acceptance test", intro, "Run test")
        self._tool = tool
        self.labels = PathField("Label table", "file", _TABLES, "Leave blank for the stored labels")
        self.label_column = _field("Label column", "Label column")
        self.sheet = _field("Sheet", "Sheet")
        self.subgroup = _field("Subgroup column", "Subgroup column")
        self.chosen_by = chooser("How the studies were chosen", WAYS_OF_CHOOSING)
        self.criteria = _editor(tool, history)
        self.prevalence = _field("Prevalence", "As in the labels")
        self.volume = _field("Studies a day", "From the dated results")
        self.threshold = _field("Threshold", "As deployed")
        versions = [(f"Version {each}", each) for each in tool.holdings.versions]
        self.version = chooser(
            "Version", [("The latest version", None), *versions, ("All versions", "all")]
        )
        tools = backend.contents.tools if backend.contents else ()
        rivals = [
            (at.name, at.name) for at in tools if at.holdings.results and at.name != tool.name
        ]
        rivals = (versions if versions[1:] else []) + rivals
        none = "Nothing" if rivals else "Needs another version or tool with results"
        self.compare = chooser("Compare with", [(none, None), *rivals])
        self.compare.setEnabled(bool(rivals))
        if not tool.holdings.has_scores:
            self.threshold.setEnabled(False)
            self.threshold.setPlaceholderText("The tool gives flags and no scores")
        self.form.addRow("Label table", self.labels)
        self.form.addRow("Studies chosen", self.chosen_by)
        self.form.addRow("If needed", row(self.label_column, self.sheet, self.subgroup))
        self.form.addRow("Require", self.criteria)
        self.form.addRow("", label(_standing(history), "small"))
        self.form.addRow(
            "Local prevalence, %",
            row(self.prevalence, label("Studies a day", wrap=False), self.volume),
        )
        self.form.addRow("Threshold", self.threshold)
        self.form.addRow("Test", self.version)
        self.form.setRowVisible(self.version, len(versions) > 1)
        self.form.addRow("Compare with", self.compare)
        if len(tool.holdings.findings) > 1:
            self.prevalence.setPlaceholderText("e.g. effusion=12; mass=2")
            if tool.holdings.has_scores:
                self.threshold.setPlaceholderText("As deployed; or e.g. effusion=0.4; mass=0.2")

    def send(self) -> None:
        arguments: dict[str, Any] = {
            "tool": self._tool.name,
            "labels": self.labels.path(),
            "label_column": self.label_column.text().strip() or None,
            "sheet": self.sheet.text().strip() or None,
            "chosen_by": self.chosen_by.currentData(),
            "subgroup": _parts(self.subgroup),
            "require": self.criteria.texts(),
            "prevalence": [f"{each.removesuffix('%')}%" for each in _parts(self.prevalence)],
            "studies_per_day": self.volume.text().strip() or None,
            "threshold": _parts(self.threshold),
            "tool_version": self.version.currentData(),
            "compare": self.compare.currentData(),
        }
        self.run("Testing for acceptance", accept, arguments, lambda _: None)


def _parts(field: QLineEdit) -> list[str]:
    return [part.strip() for part in field.text().split(";") if part.strip()]


def _standing(history: AcceptanceHistory) -> str:
    if (fixed := history.in_force) is None:
        return "No criteria are fixed, so the report will say that these came with the labels."
    return f"Fixed on {local_time(fixed.set_at)}. If you change them here, the report says so."
