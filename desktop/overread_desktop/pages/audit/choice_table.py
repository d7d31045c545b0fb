"""A plan's shifts or metrics as a table, in which anything can be ticked off, changed or added."""

from collections.abc import Iterator, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QMenu,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
)

from overread.domain import wording
from overread.domain.catalogue import MetricInfo, ShiftInfo
from overread.domain.plan import MetricChoice, ShiftChoice
from overread.operations.plan_overrides import ALWAYS_MEASURED, metric_choices, shift_choices
from overread_desktop.widgets.basics import plain_tip
from overread_desktop.widgets.table import style_table

Choice = MetricChoice | ShiftChoice
NAME, NUMBERS, UNIT, REASON, CHOOSER = range(5)
_ADDED = "Added by the user."
_WIDEST_NAME, _UNIT_WIDTH = 165, 115
_WIDTH_FOR_REASONS = 700


class ChoiceTable(QTableWidget):
    edited = Signal()

    def __init__(
        self, noun: str, numbers: str, entries: Mapping[str, ShiftInfo | MetricInfo]
    ) -> None:
        super().__init__(0, 5)
        self._entries = entries
        self._choices: list[Choice] = []
        style_table(self, f"{noun}s")
        self.setHorizontalHeaderLabels([noun, numbers, "", "Why", "Chosen by"])
        self.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        # Those triggers miss a second click on the current cell.
        self.itemClicked.connect(self._edit)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        header = self.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(REASON, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(NUMBERS, QHeaderView.ResizeMode.ResizeToContents)
        # Fitting the names to their contents forgets the tick box, and clips them.
        longest = max(self.fontMetrics().horizontalAdvance(at.title) for at in entries.values())
        self.setColumnWidth(NAME, min(longest + 44, _WIDEST_NAME))
        self.setColumnWidth(UNIT, _UNIT_WIDTH)
        self.setColumnWidth(CHOOSER, 85)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().setMinimumSectionSize(34)
        self.add_button = QPushButton(f"Add a {noun.lower()}…")
        self.menu = QMenu(self.add_button)
        self.add_button.setMenu(self.menu)
        self.itemChanged.connect(self.edited)

    def fill(self, choices: tuple[Choice, ...]) -> None:
        self.setRowCount(0)
        self._choices = []
        for choice in choices:
            self._append(choice)

    def add(self, name: str) -> None:
        names, entry = [choice.name for choice in self._choices], self._entries[name]
        if name in names:
            self.cell(names.index(name), NAME).setCheckState(Qt.CheckState.Checked)
        elif isinstance(entry, ShiftInfo):
            self._append(ShiftChoice(name=name, levels=entry.levels, reason=_ADDED))
        else:
            self._append(MetricChoice(name=name, parameters=entry.parameters, reason=_ADDED))
        self.scrollToBottom()

    def cell(self, position: int, index: int) -> QTableWidgetItem:
        item = self.item(position, index)
        assert item
        return item

    def ticked(self) -> Iterator[Choice]:
        """Raises InputError for numbers that cannot be used."""
        for position, choice in enumerate(self._choices):
            if self.cell(position, NAME).checkState() != Qt.CheckState.Checked:
                continue
            typed = self.cell(position, NUMBERS).text().strip()
            if typed == _numbers(choice):
                yield choice
                continue
            parse = shift_choices if isinstance(choice, ShiftChoice) else metric_choices
            kept = {"reason": choice.reason, "reason_by": choice.reason_by}
            yield parse((f"{choice.name}={typed}",))[0].model_copy(update=kept)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Beside the assistant the reasons would be a word to a line. The tips still have them.
        is_narrow = self.width() < _WIDTH_FOR_REASONS
        if is_narrow != self.isColumnHidden(REASON):
            for index in (REASON, CHOOSER):
                self.setColumnHidden(index, is_narrow)
            self.horizontalHeader().setStretchLastSection(is_narrow)
        super().resizeEvent(event)

    def _edit(self, item: QTableWidgetItem) -> None:
        editing = self.state() == QAbstractItemView.State.EditingState
        if item.flags() & Qt.ItemFlag.ItemIsEditable and not editing:
            self.editItem(item)

    def _append(self, choice: Choice) -> None:
        entry, position = self._entries[choice.name], self.rowCount()
        unit = entry.unit if isinstance(entry, ShiftInfo) else " ".join(entry.parameters)
        texts = (entry.title, _numbers(choice), unit, choice.reason, wording.chooser_text(choice))
        tip = f"{entry.description}\nWhy: {choice.reason}\nChosen by: {texts[CHOOSER]}"
        self._choices.append(choice)
        self.insertRow(position)
        for index, text in enumerate(texts):
            item = QTableWidgetItem(wording.label_text(text) if index == UNIT else text)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            item.setToolTip(plain_tip(tip))
            if index == NAME:
                item.setCheckState(Qt.CheckState.Checked)
                if choice.name not in ALWAYS_MEASURED:
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsUserCheckable)
            elif index == NUMBERS and text:
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setToolTip("Click to change")
            self.setItem(position, index, item)


def _numbers(choice: Choice) -> str:
    values = choice.levels if isinstance(choice, ShiftChoice) else choice.parameters.values()
    return ", ".join(f"{value:g}" for value in values if value is not None)
