"""A table's columns, each with what it is read as, which the user can change."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QScrollArea, QSizePolicy

from overread.domain.imports import FIELD_TITLES, RESULT_FIELDS, ImportKind
from overread.operations.results.viewing import Preview
from overread_desktop.widgets.basics import (
    STRETCH,
    choose,
    column,
    holder,
    label,
    plain_tip,
    refill,
    set_content,
)

_NOT_USED = ""
_OF_ONE_FINDING = {"flag:": "Flag for the finding…", "score:": "Score for the finding…"}
_MOST_SHOWN = 200


class _Role(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling down the list must not change what a column is read as.
        event.ignore()


class ColumnMap(QScrollArea):
    changed = Signal()

    def __init__(self, kind: ImportKind) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.roles: dict[str, QComboBox] = {}
        self.findings: dict[str, QLineEdit] = {}
        self._said: dict[str, str] = {}
        self._shown: dict[str, str] = {}
        self._examples: dict[str, list[str]] = {}
        fields = FIELD_TITLES | _OF_ONE_FINDING
        self._offered = [("Not used", _NOT_USED)] + [
            (title, name)
            for name, title in fields.items()
            if kind == "results" or name.rstrip(":") not in RESULT_FIELDS
        ]

    def arguments(self) -> dict[str, list[str]]:
        """Only what the user has changed, so that the rest is still guessed."""
        return {
            "map": [f"{field}={name}" for name, field in self._said.items() if field],
            "ignore": [name for name, field in self._said.items() if not field],
        }

    def forget(self) -> None:
        self._said = {}

    def show_preview(self, preview: Preview) -> None:
        if preview.examples != self._examples:
            self._examples = preview.examples
            self._build()
        self._shown = {name: field for field, name in reversed(preview.mapping.items())}
        for name, role in self.roles.items():
            kind, colon, finding = self._shown.get(name, _NOT_USED).partition(":")
            choose(role, kind + colon)
            if not self.findings[name].isModified():
                self.findings[name].setText(finding)
            self.findings[name].setVisible(bool(colon))

    def _build(self) -> None:
        self.roles, self.findings = {}, {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(6)
        grid.setColumnStretch(0, 1)
        for position, title in enumerate(("Column, and some of its values", "Read as")):
            grid.addWidget(label(title, "muted", wrap=False), 0, position)
        for number, (name, values) in enumerate(list(self._examples.items())[:_MOST_SHOWN], 1):
            texts = (
                label(name, "strong", wrap=False),
                label(", ".join(" ".join(at.split())[:40] for at in values), "small", wrap=False),
            )
            for text in texts:
                text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                text.setToolTip(plain_tip(text.text()))
            role = self.roles[name] = _Role(maxVisibleItems=len(self._offered))
            role.setAccessibleName(f"Read {name} as")
            refill(role, self._offered)
            finding = self.findings[name] = QLineEdit(placeholderText="Finding", maxLength=100)
            finding.setAccessibleName(f"The finding of {name}")
            finding.setFixedWidth(role.sizeHint().width() + 20)
            role.setFixedWidth(finding.width())
            role.activated.connect(partial(self._chosen, name))
            finding.editingFinished.connect(partial(self._renamed, name))
            grid.addLayout(column(*texts, STRETCH, gap=0), number, 0)
            grid.addLayout(column(role, finding, gap=2), number, 1)
        more = len(self._examples) - _MOST_SHOWN
        rest = [label(f"{more:,} more columns are not listed.", "muted")] if more > 0 else []
        body = column(grid, *rest, STRETCH)
        body.setContentsMargins(0, 0, 8, 0)
        set_content(self, holder(body))

    def _renamed(self, name: str) -> None:
        if name in self.findings and self.findings[name].isModified():
            self._chosen(name)

    def _chosen(self, name: str, _position: int = 0) -> None:
        field, finding = self.roles[name].currentData(), self.findings[name]
        finding.setModified(False)
        if field in _OF_ONE_FINDING:
            field += (finding.text().strip() or name).replace("=", " ")
        # A field has one column, so the one that had it is let go.
        for other, held in (self._shown | self._said).items():
            if field and held == field and other != name:
                self._said[other] = _NOT_USED
        self._said[name] = field
        self.changed.emit()
