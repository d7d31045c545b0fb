"""Criteria as rows of plain controls."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain import catalogue
from overread.domain.acceptance_wording import heading
from overread.domain.criteria import Criterion
from overread.domain.errors import InputError
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    holder,
    label,
    row,
    scrolling,
)

_ROW_HEIGHT, _GAP, _ROWS_IN_VIEW = 34, 4, 5
_USUAL = ("sensitivity", "specificity", "ppv", "npv", "auroc")
_COMPARATORS = (("at least", ">="), ("above", ">"), ("at most", "<="), ("below", "<"))


class CriterionRow(QWidget):
    def __init__(self, findings: Sequence[str]) -> None:
        super().__init__()
        self.setFixedHeight(_ROW_HEIGHT - _GAP)
        metrics = catalogue.metrics()
        names = dict.fromkeys([*_USUAL, *metrics])
        of_audits = ("multi_label", "without_labels")
        offered = [name for name in names if metrics[name].family not in of_audits]
        self.finding = chooser(
            "Finding", [("Every finding", ""), *((heading(at), at) for at in findings)]
        )
        self.measure = chooser("Metric", [(metrics[name].title, name) for name in offered])
        self.comparator = chooser("Must be", _COMPARATORS, letters=6)
        self.bar = QLineEdit()
        self.bar.setAccessibleName("Bar")
        self.bar.setFixedWidth(70)
        self._unit = label(wrap=False)
        self._unit.setFixedWidth(14)
        self.remove = button("Remove", self.hide, "tool")
        parts = (
            self.finding,
            (self.measure, 1),
            self.comparator,
            self.bar,
            self._unit,
            self.remove,
        )
        self.setLayout(row(*parts, gap=6))
        self.finding.setVisible(len(findings) > 1)
        self.measure.currentIndexChanged.connect(self._match_metric)
        self._match_metric()

    def fill(self, criterion: Criterion) -> None:
        if criterion.finding and self.finding.findData(criterion.finding) < 0:
            self.finding.addItem(heading(criterion.finding), criterion.finding)
        choose(self.finding, criterion.finding or "")
        choose(self.measure, criterion.metric)
        choose(self.comparator, criterion.comparator)
        self.bar.setText(f"{criterion.bar * (100 if self._unit.text() else 1):.10g}")

    def text(self) -> str | None:
        """As `--require` takes it. None while the bar is blank."""
        if not (bar := self.bar.text().strip().removesuffix("%")):
            return None
        # 0.85 beside a percent sign would be a bar that any tool clears.
        is_floor = self.comparator.currentData().startswith(">")
        if self._unit.text() and is_floor and bar.startswith(("0.", "0,", ".", ",")):
            raise InputError(f"Write {self.measure.currentText()} as a percentage, such as 85.")
        finding = f"{self.finding.currentData()}:".removeprefix(":")
        unit = "%" if self._unit.text() or "%" in self.bar.text() else ""
        return f"{finding}{self.measure.currentData()}{self.comparator.currentData()}{bar}{unit}"

    def _match_metric(self) -> None:
        info = catalogue.metric(self.measure.currentData())
        self._unit.setText("%" if info.percent else "")
        self.bar.setPlaceholderText("e.g. 85" if info.percent else "e.g. 0.9")
        self.bar.clear()
        choose(self.comparator, "<=" if info.better == "lower" else ">=")


class CriteriaEditor(QWidget):
    def __init__(self, findings: Sequence[str], criteria: Sequence[Criterion]) -> None:
        super().__init__()
        self._findings = findings
        self.rows: list[CriterionRow] = []
        self._list = column(gap=_GAP)
        self._area = scrolling(holder(column(self._list, STRETCH)))
        self._area.setMinimumWidth(580 if findings[1:] else 440)
        adding = row(button("Add a criterion", self.add, "tool"), STRETCH)
        self.setLayout(column(self._area, adding, gap=4))
        for criterion in criteria:
            self.add().fill(criterion)
        for metric in () if criteria else _USUAL[:2]:
            choose(self.add().measure, metric)

    def add(self) -> CriterionRow:
        self.rows.append(added := CriterionRow(self._findings))
        self._list.addWidget(added)
        added.remove.clicked.connect(lambda: self._remove(added))
        self._fit()
        return added

    def texts(self) -> list[str]:
        return [text for each in self.rows if (text := each.text())]

    def _remove(self, removed: CriterionRow) -> None:
        self.rows.remove(removed)
        self._fit()

    def _fit(self) -> None:
        """The dialog must fit a small screen however many criteria there are."""
        self._area.setFixedHeight(_ROW_HEIGHT * min(len(self.rows), _ROWS_IN_VIEW))
