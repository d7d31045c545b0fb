from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from overread.domain import audit_wording, wording
from overread.domain.audit import Cell
from overread.domain.audit_run import Audit
from overread.domain.breaking_tables import breaking_points, breaking_section
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.plan import Condition
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.breaking_table import BreakingTable
from overread_desktop.pages.audit.readings import FIGURE_COLUMNS
from overread_desktop.widgets.basics import button, column, label, row, scrolling
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.table import Table

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

HEAT_MAP, BREAKING_POINTS, FIGURES = range(3)
_SMALLEST_ROW_PIXELS = 44
# A narrow page breaks the line only between entries.
_KEY = "   ".join(
    f"{VERDICT_SIGNS[at]} {words}".replace(" ", "\N{NO-BREAK SPACE}")
    for at, words in wording.VERDICT_WORDS.items()
)


class ShiftViews(QWidget):
    """The results under all the shifts, in three degrees of detail."""

    chosen = Signal(object)
    view_changed = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.heat_map = ChartView(backend, "Verdict for each shift and level")
        self.breaking, self.figures = BreakingTable(backend), Table("All figures")
        self.caption = label(role="small")
        self._captions = ("", "", "")
        self._shifts: list[str] = []
        self._map_area = scrolling(self.heat_map)
        self._views, self._buttons = QStackedWidget(), QButtonGroup(self)
        views = {
            "Heat map": self._map_area,
            "Breaking points": self.breaking,
            "All figures": self.figures,
        }
        for position, (title, view) in enumerate(views.items()):
            self._views.addWidget(view)
            switch = button(title, partial(self.show_view, position), "tool")
            switch.setCheckable(True)
            self._buttons.addButton(switch, position)
        key = label(_KEY, "small")
        key.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        switches = row(*self._buttons.buttons(), (key, 1), gap=4)
        self.setLayout(column(switches, (self._views, 1), self.caption, gap=6))
        self.heat_map.clicked.connect(self.chosen)
        self.breaking.chosen.connect(self.chosen)

    @property
    def view(self) -> int:
        return self._views.currentIndex()

    def show_audit(self, audit: Audit, name: str) -> None:
        rows, section = audit.grid(name), breaking_section(audit, name)
        self._shifts = [cells[0].shift for cells in rows]
        self.heat_map.setMinimumHeight(len(rows) * _SMALLEST_ROW_PIXELS)
        self.heat_map.draw(partial(_heat_map, rows) if rows else None)
        self._map_area.verticalScrollBar().setValue(0)
        self.breaking.fill(section, breaking_points(audit, name))
        untested = audit.untested
        results = (at for at in audit.results if at.label in (name, None))
        self.figures.fill(FIGURE_COLUMNS, [at for at in results if at.condition not in untested])
        scoring = audit_wording.scoring_text(audit)
        sampled = any(cell.stopped_early for cell in audit.cells)
        self._captions = (
            f"{audit_wording.heat_map_caption(audit, name)} {scoring}",
            section.caption,
            audit_wording.SAMPLE_CAVEAT if sampled else scoring,
        )
        self._buttons.button(HEAT_MAP).setEnabled(bool(rows))
        self._buttons.button(BREAKING_POINTS).setEnabled(bool(section.rows))
        self.show_view(HEAT_MAP if rows else FIGURES)

    def show_view(self, view: int) -> None:
        self._buttons.button(view).setChecked(True)
        self._views.setCurrentIndex(view)
        self.caption.setText(self._captions[view])
        self.view_changed.emit()

    def select(self, condition: Condition) -> None:
        """Outlines its tile, and scrolls to its row."""
        self.heat_map.select(condition)
        if condition.shift in self._shifts:
            middle = (self._shifts.index(condition.shift) + 0.5) * _SMALLEST_ROW_PIXELS
            self._map_area.ensureVisible(0, round(middle), 0, _SMALLEST_ROW_PIXELS // 2)


def _heat_map(rows: list[list[Cell]]) -> "Drawing":
    from overread.charts.heat_map import heat_map

    return partial(heat_map, rows)
