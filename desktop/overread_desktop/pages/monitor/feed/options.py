"""What a file leaves open. Each control is shown only where it bears on the file."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from overread.domain.imports import ImportKind
from overread.domain.results import ONLY_FINDING
from overread.operations.results.viewing import Preview
from overread_desktop.widgets.basics import choose, chooser, refill

_ORDERS = {
    "day_first": "Day first: 01/02/2024 is 1 February",
    "month_first": "Month first: 01/02/2024 is 2 January",
    "year_first": "Year first: 24/02/01 is 1 February",
}
_MARKS = {"point": "Point: 1,250 is 1250", "comma": "Comma: 1,250 is 1.25"}
_REPEATS = {
    "parts": "Images or lesions: the study is flagged if any is",
    "corrections": "Corrections: the later row stands",
}


class Options(QWidget):
    changed = Signal()

    def __init__(self, kind: ImportKind) -> None:
        super().__init__()
        self._kind = kind
        self._said: dict[str, str] = {}
        self.sheet, self.dates, self.decimals = map(chooser, ("Sheet", "Dates", "Decimal mark"))
        self._choosers = {"sheet": self.sheet, "date_order": self.dates}
        self.repeats = chooser("Rows of one study")
        self._choosers |= {"decimal_mark": self.decimals, "repeats": self.repeats}
        for box, titles in (
            (self.dates, _ORDERS),
            (self.decimals, _MARKS),
            (self.repeats, _REPEATS),
        ):
            refill(box, [(title, value) for value, title in titles.items()])
        self.finding = QLineEdit(maxLength=100)
        self.threshold = QLineEdit()
        self.threshold.setToolTip("One number, or as in: Nodule=0.4; Effusion=0.55")
        self.as_written = QCheckBox("Take accession numbers as written")
        self.positives_only = QCheckBox(
            "The tool sends only positives: a listed exam with no result is negative"
        )
        self._form = QFormLayout(self, horizontalSpacing=14, verticalSpacing=6)
        self._form.setContentsMargins(0, 0, 0, 0)
        for name, box in self._choosers.items():
            box.setPlaceholderText("Choose…")
            box.activated.connect(lambda _, name=name: self._chosen(name))
            self._form.addRow(box.accessibleName(), box)
        for title, field in (("Finding", self.finding), ("Threshold", self.threshold)):
            field.textEdited.connect(self.changed)
            self._form.addRow(title, field)
        for tick in (self.positives_only, self.as_written):
            tick.clicked.connect(self.changed)
            self._form.addRow(tick)
        self.show_preview(Preview())

    def arguments(self) -> dict[str, Any]:
        said = {**self._said, "as_written": self.as_written.isChecked()}
        if self._kind == "exams":
            return said | {"positives_only": self.positives_only.isChecked()}
        thresholds = [text for text in self.threshold.text().split(";") if text.strip()]
        return said | {"threshold": thresholds, "finding": self.finding.text().strip() or None}

    def forget(self) -> None:
        self._said = {}
        for field in (self.finding, self.threshold):
            field.clear()
        self.as_written.setChecked(False)

    def show_preview(self, preview: Preview) -> None:
        outcome, fields = preview.outcome, preview.mapping
        refill(self.sheet, [(title, title) for title in preview.sheets])
        found = {"sheet": preview.sheet, "date_order": outcome and outcome.date_order}
        for name, box in self._choosers.items():
            box.setCurrentIndex(-1)
            if value := self._said.get(name) or found.get(name):
                choose(box, value)
        findings = outcome.findings if outcome else {}
        limits = [f"{name}={at:g}" for name, at in findings.items() if at is not None]
        self.threshold.setPlaceholderText(
            "; ".join(limits) or "A score at or above it is a flag, such as 0.5"
        )
        self.finding.setPlaceholderText(
            ", ".join(set(findings) - {ONLY_FINDING}) or "What the tool looks for"
        )
        names_none = bool(fields.keys() & {"flag", "score"}) and "finding" not in fields
        has_scores = any(name.startswith("score") for name in fields)
        doubts = [preview.problem, *(at.reason for at in (outcome.refused if outcome else ()))]
        notes = [preview.problem, *(outcome.warnings if outcome else ())]
        shown = {
            self.sheet: len(preview.sheets) > 1,
            self.dates: self.dates.currentIndex() >= 0 or preview.topic == "date_order",
            self.decimals: self.decimals.currentIndex() >= 0 or preview.topic == "decimal_mark",
            self.repeats: "repeats" in self._said or any("--repeats" in text for text in notes),
            self.finding: names_none or bool(self.finding.text()),
            self.threshold: has_scores or bool(self.threshold.text()),
            self.positives_only: self._kind == "exams",
            self.as_written: self.as_written.isChecked()
            or any("--as-written" in text for text in doubts),
        }
        for control, is_shown in shown.items():
            self._form.setRowVisible(control, is_shown)

    def _chosen(self, name: str) -> None:
        self._said[name] = self._choosers[name].currentData()
        self.changed.emit()
