"""A read-only table of any objects, which formats only the rows that are on screen."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QTableView

from overread_desktop.widgets.basics import plain_tip
from overread_desktop.widgets.metric_help import metric_help

Column = tuple[str, Callable[[Any], object]]
"""A title, and what to show for a row. None is shown as a blank."""

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_TEXT, _TIP = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.ToolTipRole)
_WIDEST_COLUMN, _SHORT_CELL = 400, 30


class _Rows(QAbstractTableModel):
    rows: list[Any]
    columns: Sequence[Column] = ()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self.columns)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (_TEXT, _TIP):
            return None
        value = self.columns[index.column()][1](self.rows[index.row()])
        text = "" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)
        if role == _TEXT:
            return text
        # A long cell may be cut short.
        return plain_tip(metric_help(text) or (text if len(text) > _SHORT_CELL else "")) or None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        if role not in (_TEXT, _TIP) or orientation != Qt.Orientation.Horizontal:
            return None
        title = self.columns[section][0]
        return title if role == _TEXT else plain_tip(metric_help(title)) or None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.columns):
            value = self.columns[column][1]
            self.beginResetModel()
            self.rows.sort(
                key=lambda row: (value(row) is None, value(row)),
                reverse=order == Qt.SortOrder.DescendingOrder,
            )
            self.endResetModel()


class Table(QTableView):
    chosen = Signal(object)

    def __init__(self, name: str, *, sortable: bool = False) -> None:
        super().__init__()
        self._model = _Rows(self)
        self._model.rows = []
        self.setModel(self._model)
        style_table(self, name)
        self.setWordWrap(False)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)
        self.selectionModel().currentRowChanged.connect(lambda: self.chosen.emit(self.current()))
        self._model.modelReset.connect(lambda: self.selectRow(0))

    @property
    def rows(self) -> list[Any]:
        return self._model.rows

    def fill(self, columns: Sequence[Column], rows: Sequence[Any]) -> None:
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._model.beginResetModel()
        self._model.columns, self._model.rows = columns, list(rows)
        self._model.endResetModel()
        for index in range(len(columns)):
            self.resizeColumnToContents(index)
            if index < len(columns) - 1:
                self.setColumnWidth(index, min(self.columnWidth(index), _WIDEST_COLUMN))
        if not rows:
            self.chosen.emit(None)

    def current(self) -> Any:
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None

    def step(self, rows: int) -> None:
        self.selectRow(min(max(0, self.currentIndex().row() + rows), len(self.rows) - 1))


def style_table(table: QTableView, name: str) -> None:
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    table.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(28)
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    header.setHighlightSections(False)
    header.setStretchLastSection(True)
