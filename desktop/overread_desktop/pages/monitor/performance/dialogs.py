"""Adding labels, starting a test for decline, drawing a review, and passing worksheets."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from overread.domain.decline_wording import finding_title
from overread.domain.errors import InputError
from overread.domain.inventory import Tool
from overread.operations.declining import answering, reviewing
from overread.operations.declining.checking import check_decline
from overread.operations.declining.labelling import LabelsAdded, add_labels
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.pages.monitor.inputs.period_field import PeriodField
from overread_desktop.widgets.basics import chooser, label, row
from overread_desktop.widgets.path_field import PathField

_TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"
WAYS_OF_CHOOSING = (
    ("Not known", None),
    ("All of them, at random, or by the tool’s flag", "flag"),
    ("Because the truth was known, as in a case-control set", "truth"),
)


class LabelsDialog(FormDialog):
    def __init__(
        self, parent: QWidget, backend: Backend, tool: Tool, done: Callable[[LabelsAdded], object]
    ) -> None:
        intro = (
            "The table needs each study’s accession number, and 1, 0 or “uncertain” for each "
            "finding. It may cover only some studies. A later label replaces an earlier one."
        )
        super().__init__(parent, backend, "Add labels", intro, "Add")
        self._tool, self._done = tool.name, done
        self.table = PathField("Label table", "file", _TABLES)
        self.chosen_by = chooser("How the studies were chosen", WAYS_OF_CHOOSING)
        self.column, self.sheet = QLineEdit(), QLineEdit()
        for field, name in ((self.column, "Label column"), (self.sheet, "Sheet")):
            field.setPlaceholderText(name)
            field.setAccessibleName(name)
        self.form.addRow("Label table", self.table)
        self.form.addRow("Studies chosen", self.chosen_by)
        self.form.addRow("", label("This decides how the labels are weighted.", "small"))
        self.form.addRow("If needed", row(self.column, self.sheet))

    def send(self) -> None:
        arguments = {
            "tool": self._tool,
            "table": _required(self.table, "Choose a label table."),
            "chosen_by": self.chosen_by.currentData(),
            "label_column": self.column.text().strip() or None,
            "sheet": self.sheet.text().strip() or None,
        }
        self.run("Adding labels", add_labels, arguments, self._done)


class DeclineDialog(FormDialog):
    def __init__(self, parent: QWidget, backend: Backend, tool: Tool, held: str) -> None:
        intro = (
            "The reference is a time when the tool was known to work. Choose the periods before "
            f"you look at the figures. {held}"
        )
        super().__init__(parent, backend, "Test for decline", intro, "Run test")
        self._tool = tool.name
        self.reference, self.current = PeriodField("Reference"), PeriodField("Current")
        versions = [("Any version", None), *((f"Version {v}", v) for v in tool.holdings.versions)]
        self.old, self.new = (chooser(f"{at} version", versions) for at in ("Reference", "Current"))
        self.finding = _findings(tool, ("All with labels", None))
        self.chosen_by = chooser("How the studies were chosen", WAYS_OF_CHOOSING)
        for title, period, version in (
            ("Reference", self.reference, self.old),
            ("Current", self.current, self.new),
        ):
            self.form.addRow(title, row(period, (version, 1)))
            version.setEnabled(len(tool.holdings.versions) > 1)
        hint = "With both periods empty, the labelled studies are split into earlier and later."
        self.form.addRow("", label(hint, "small"))
        self.form.addRow("Finding", self.finding)
        self.form.addRow("Studies chosen", self.chosen_by)
        self.form.addRow("", label("For labels that were added without saying so.", "small"))
        self.reference.first.setFocus()

    def send(self) -> None:
        old, new = self.old.currentData(), self.new.currentData()
        if (old or new) and (not (old and new) or old == new):
            raise InputError("Choose two different versions, or leave both at “Any version”.")
        arguments = {
            "tool": self._tool,
            "reference": self.reference.period(),
            "current": self.current.period(),
            "reference_version": old,
            "current_version": new,
            "finding": self.finding.currentData(),
            "chosen_by": self.chosen_by.currentData(),
        }
        self.run("Testing for decline", check_decline, arguments, lambda _: None)


class DrawDialog(FormDialog):
    def __init__(self, parent: QWidget, backend: Backend, tool: Tool) -> None:
        intro = (
            "Studies are drawn at random and shuffled, to be read without the tool’s answer. "
            "Missed cases hide among the unflagged, so draw as many of those as can be read."
        )
        super().__init__(parent, backend, "Draw a review", intro, "Draw")
        self._tool = tool.name
        self.finding, self.period = _findings(tool), PeriodField("Period")
        self.flagged, self.unflagged = _size("flagged"), _size("unflagged")
        hint = f"Left empty, it is the last {reviewing.USUAL_DAYS} days of results."
        self.form.addRow("Finding", self.finding)
        self.form.addRow("Period", row(self.period, (label(hint, "small"), 1)))
        self.form.addRow("Flagged studies", self.flagged)
        self.form.addRow("Unflagged studies", self.unflagged)

    def send(self) -> None:
        arguments = {
            "tool": self._tool,
            "finding": self.finding.currentData(),
            "period": self.period.period(),
            "flagged": self.flagged.value(),
            "unflagged": self.unflagged.value(),
        }
        self.run("Drawing a review", reviewing.draw_review, arguments, lambda _: None)


class WorksheetDialog(FormDialog):
    """It writes the given queue, or with none it reads a worksheet back."""

    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        tool: str,
        queue: str | None,
        done: Callable[[Any], object],
    ) -> None:
        verb = "Export" if queue else "Import"
        intro = (
            "The worksheet holds accession numbers, and nothing of what the tool said. Readers "
            "write present, absent or uncertain under “answer”, and may leave rows for later."
        )
        super().__init__(parent, backend, f"{verb} a worksheet", intro, verb)
        self._tool, self._queue, self._done = tool, queue, done
        self.file = PathField("Worksheet", *(("new", "*.csv") if queue else ("file", _TABLES)))
        self.form.addRow("Worksheet", self.file)

    def send(self) -> None:
        path = _required(self.file, "Choose the worksheet’s file.")
        if self._queue:
            arguments = {"tool": self._tool, "queue": self._queue, "out": path}
            self.run("Writing a worksheet", answering.export_worksheet, arguments, self._done)
        else:
            arguments = {"tool": self._tool, "file": path}
            self.run("Reading a worksheet", answering.import_worksheet, arguments, self._done)


def _required(field: PathField, otherwise: str) -> Path:
    if (path := field.path()) is None:
        raise InputError(otherwise)
    return path


def _findings(tool: Tool, *first: tuple[str, None]) -> QComboBox:
    return chooser("Finding", [*first, *((finding_title(at), at) for at in tool.holdings.findings)])


def _size(kind: str) -> QSpinBox:
    box = QSpinBox(maximum=reviewing.MOST_DRAWN)
    box.setAccessibleName(f"{kind.capitalize()} studies")
    box.setValue(reviewing.DrawReview.model_fields[kind].default)
    return box
