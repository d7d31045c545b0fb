from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from overread.domain import wording
from overread.domain.audit import Cell, Finding
from overread.domain.audit_run import Audit
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.plan import Condition
from overread.operations.viewing import AuditScores
from overread_desktop.backend import Backend
from overread_desktop.pages.audit import readings
from overread_desktop.pages.audit.shift_detail import ShiftDetail
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    card,
    choose,
    chooser,
    column,
    holder,
    label,
    refill,
    scrolling,
    set_content,
)
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.table import Table

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

_HEAT_MAP, _FINDINGS, _NOTES = 0, 1, 4
_SMALLEST_ROW_PIXELS = 40
_KEY = "    ".join(f"{VERDICT_SIGNS[at]} {words}" for at, words in wording.VERDICT_WORDS.items())


class Results(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.audit: Audit | None = None
        self._scores: AuditScores | None = None
        self.verdict = Banner(role="heading")
        self.finding = chooser("Finding")
        self.heat_map = ChartView(backend, "Verdict for each shift and level")
        self._caption = label(role="small")
        self.findings, self.advice, self.notes = scrolling(), scrolling(), scrolling()
        self.figures = Table("All figures")
        self.detail = ShiftDetail(backend)

        self.tabs = QTabWidget()
        self.tabs.addTab(holder(column(scrolling(self.heat_map), self._caption)), "Where it breaks")
        self.tabs.addTab(self.findings, "Findings")
        self.tabs.addTab(self.advice, "What to do")
        self.tabs.addTab(self.figures, "Figures")
        self.tabs.addTab(self.notes, "Notes")
        split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        split.addWidget(card(self.finding, self.tabs, margin=10, gap=4))
        split.addWidget(self.detail)
        split.setSizes([660, 490])
        self.setLayout(column(self.verdict, (split, 1), gap=10))

        self.finding.activated.connect(self._show_finding)
        self.heat_map.clicked.connect(self.detail.show_condition)
        self.detail.level_changed.connect(self.heat_map.select)

    def show_audit(self, audit: Audit, scores: AuditScores) -> None:
        self.audit, self._scores = audit, scores
        self.verdict.say(audit.verdict, audit.headline, audit.summary)
        names = audit.model.card.findings
        refill(self.finding, ((wording.label_text(name), name) for name in names))
        leading = [at.label for at in audit.findings] + [at.label for at in audit.cells]
        choose(self.finding, (*leading, *names)[0])
        self.finding.setVisible(len(names) > 1)
        set_content(self.advice, readings.advice_list(audit))
        set_content(self.notes, readings.notes_list(audit))
        self.tabs.setTabText(_NOTES, f"Notes ({len(audit.notes)})" if audit.notes else "Notes")
        self.tabs.setTabEnabled(_HEAT_MAP, True)
        self.tabs.setCurrentIndex(_HEAT_MAP)
        self._show_finding()

    def _show_finding(self) -> None:
        assert self.audit
        assert self._scores
        audit, name = self.audit, self.finding.currentData()
        rows = audit.grid(name)
        self._caption.setText(f"{_KEY}\n{wording.heat_map_caption(audit, name)}")
        self.heat_map.setMinimumHeight(len(rows) * _SMALLEST_ROW_PIXELS)
        self.heat_map.draw(partial(_heat_map, rows) if rows else None)
        set_content(self.findings, readings.findings_list(audit, name, self._show_condition))
        self.tabs.setTabText(
            _FINDINGS, f"Findings ({sum(at.label == name for at in audit.findings)})"
        )
        results = [result for result in audit.results if result.label in (name, None)]
        self.figures.fill(readings.FIGURE_COLUMNS, results)
        if not rows:
            self.tabs.setCurrentWidget(self.figures)
        self.tabs.setTabEnabled(_HEAT_MAP, bool(rows))
        self.detail.setVisible(bool(rows))
        if rows:
            self.detail.show_audit(audit, self._scores, name)

    def _show_condition(self, finding: Finding) -> None:
        self.detail.show_condition(Condition(shift=finding.shift, level=finding.level))


def _heat_map(rows: list[list[Cell]]) -> "Drawing":
    from overread.charts.heat_map import heat_map

    return partial(heat_map, rows)
