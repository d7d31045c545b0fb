from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from overread.domain.audit import BreakingPoint
from overread.domain.breaking_tables import condition_of
from overread.domain.sections import Cell, Section
from overread_desktop.backend import Backend
from overread_desktop.widgets.table import style_table

_VERDICT = Qt.ItemDataRole.UserRole


class BreakingTable(QTableWidget):
    """Unlike a section's card, its rows can be chosen."""

    chosen = Signal(object)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._points: list[BreakingPoint] = []
        self._shares: tuple[float, ...] = ()
        style_table(self, "Breaking points")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().setMinimumSectionSize(30)
        self.cellClicked.connect(self._choose)
        self.cellActivated.connect(self._choose)
        backend.palette_changed.connect(self._colour)

    def fill(self, section: Section, points: list[BreakingPoint]) -> None:
        self._points, self._shares = points, section.shares
        self.setRowCount(0)
        self.setColumnCount(len(section.header))
        self.setRowCount(len(points))
        self.setHorizontalHeaderLabels(section.header)
        for line, cells in enumerate(section.rows):
            for position, cell in enumerate(cells):
                item = QTableWidgetItem(str(cell))
                item.setData(_VERDICT, cell.verdict if isinstance(cell, Cell) else None)
                self.setItem(line, position, item)
        self._colour()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        for position, share in enumerate(self._shares):
            self.setColumnWidth(position, int(self.viewport().width() * share / sum(self._shares)))

    def _colour(self) -> None:
        for item in self.findItems("", Qt.MatchFlag.MatchContains):
            if item and (verdict := item.data(_VERDICT)):
                item.setForeground(QColor(self._backend.palette.verdicts[verdict]))

    def _choose(self, line: int) -> None:
        self.chosen.emit(condition_of(self._points[line]))
