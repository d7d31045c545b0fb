from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from overread.domain.sections import Cell, Section
from overread_desktop.widgets.basics import STRETCH, card, label, mark

_WIDEST_WORD = 90


def section_card(section: Section) -> QWidget:
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(6)
    for position, (title, share) in enumerate(zip(section.header, section.shares, strict=True)):
        if section.rows:
            grid.addWidget(label(title, "small"), 0, position)
            grid.setColumnStretch(position, round(10 * share))
    for line, cells in enumerate(section.rows, 1):
        for position, cell in enumerate(cells):
            grid.addWidget(_cell(cell), line, position)
    caption = [label(section.caption, "small")] if section.caption else []
    return card(label(section.title, "heading"), grid, *caption, STRETCH, gap=6)


def _cell(cell: str | Cell) -> QLabel:
    widget = label(str(cell))
    widget.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    # Room for its longest word, short of a path or a checksum, which would widen the page.
    longest = max(str(cell).split() or [""], key=len)
    widget.setMinimumWidth(min(widget.fontMetrics().horizontalAdvance(longest) + 2, _WIDEST_WORD))
    if isinstance(cell, Cell) and cell.verdict:
        mark(widget, cell.verdict)
    return widget
