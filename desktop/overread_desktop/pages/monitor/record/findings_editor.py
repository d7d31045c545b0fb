from collections.abc import Mapping

from PySide6.QtWidgets import QLineEdit, QScrollArea

from overread.domain.errors import InputError
from overread.domain.register import threshold_number
from overread_desktop.widgets.basics import STRETCH, column, holder, row, set_content

_HEIGHT = 116


class FindingsEditor(QScrollArea):
    """A line for each finding and its threshold, and always an empty one for the next."""

    def __init__(self, findings: Mapping[str, float | None], hints: Mapping[str, str]) -> None:
        super().__init__(widgetResizable=True)
        self.setFixedHeight(_HEIGHT)
        self.lines: list[tuple[QLineEdit, QLineEdit]] = []
        self._rows = column(gap=4)
        set_content(self, holder(column(self._rows, STRETCH, gap=0)))
        for name, threshold in findings.items():
            number = "" if threshold is None else threshold_number(threshold)
            self._add_line(name, number, hints.get(name, ""))
        self._add_line()

    def read(self) -> list[tuple[str, str]]:
        """Each name with its threshold, as typed."""
        typed = [(name.text().strip(), number.text().strip()) for name, number in self.lines]
        if unnamed := [number for name, number in typed if number and not name]:
            raise InputError(f"The threshold {unnamed[0]} has no finding. Name one, or clear it.")
        return [line for line in typed if line[0]]

    def _add_line(self, finding: str = "", threshold: str = "", hint: str = "") -> None:
        name = QLineEdit(finding, placeholderText="Add a finding")
        number = QLineEdit(threshold, placeholderText=hint or "Threshold, if it gives scores")
        name.setAccessibleName("Finding")
        number.setAccessibleName("Threshold")
        name.textEdited.connect(self._keep_a_line_free)
        self._rows.addLayout(row((name, 1), (number, 1)))
        if self.lines:
            self.setTabOrder(self.lines[-1][1], name)
            self.setTabOrder(name, number)
        self.lines.append((name, number))

    def _keep_a_line_free(self) -> None:
        if self.lines[-1][0].text():
            self._add_line()
