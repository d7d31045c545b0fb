"""What the steps that edit the card have in common."""

import math
import re
from abc import abstractmethod

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from overread.domain.errors import InputError
from overread_desktop.dialogs.add_model.draft import Draft, Standing, Values
from overread_desktop.widgets.basics import label, plain_tip, row

_TAGS: dict[Standing, tuple[str, str]] = {
    "file": ("From the file", "The model's own file states this."),
    "card": ("From the card", "The model card states this."),
    "check": ("From the check", "This reproduces the author's scores."),
    "guess": ("A guess", "This is only customary. The model's author knows the right answer."),
    "needed": ("Needed", "The file does not say. The model's author knows."),
    "user": ("Your choice", ""),
}
_TAG_WIDTH = 88


class CardStep(QWidget):
    """Its fields hold what was typed, right or wrong, until another card is shown."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._tags: dict[tuple[str, ...], QLabel] = {}
        self._standings: dict[str, Standing] = {}
        self._shown: Values | None = None

    def show_draft(self, draft: Draft) -> None:
        self._shown, self._standings = None, draft.standings
        self.fill(draft)
        self._shown = self.read()
        self.changed()

    def edits(self) -> Values:
        shown = self._shown or {}
        return {key: value for key, value in self.read().items() if value != shown.get(key)}

    @abstractmethod
    def fill(self, draft: Draft) -> None:
        """Sets every field."""

    @abstractmethod
    def read(self) -> Values:
        """Every field, or an InputError for one that makes no sense."""

    def add_row(self, form: QFormLayout, title: str, field: QWidget | QLayout, *keys: str) -> None:
        tag = self._tags[keys] = label(role="small", wrap=False)
        tag.setFixedWidth(_TAG_WIDTH)
        if isinstance(field, QWidget) and not field.accessibleName():
            field.setAccessibleName(title)
        form.addRow(title, row((field, 1), tag))

    def follow(self, *fields: QComboBox | QLineEdit | QPlainTextEdit | QSpinBox) -> None:
        for field in fields:
            if isinstance(field, QComboBox):
                field.currentTextChanged.connect(self.changed)
            else:
                field.textChanged.connect(self.changed)

    def changed(self) -> None:
        if self._shown is None:
            return
        self.edited.emit()
        try:
            edits = self.edits()
        except InputError:
            # Half-typed. The message is for when the user moves on.
            return
        for keys, tag in self._tags.items():
            standing = "user" if edits.keys() & keys else self._standing_of(keys)
            text, tip = _TAGS[standing] if standing else ("", "")
            tag.setText(text)
            tag.setToolTip(plain_tip(tip))
            tag.setProperty("verdict", "worse" if standing in ("guess", "needed") else "")
            tag.style().polish(tag)

    def _standing_of(self, keys: tuple[str, ...]) -> Standing | None:
        """The least certain of them."""
        known = {self._standings.get(key) for key in keys}
        order: tuple[Standing, ...] = ("needed", "guess", "user", "check", "card", "file")
        return next((standing for standing in order if standing in known), None)


def new_form() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
    form.setContentsMargins(0, 0, 0, 0)
    return form


def numbers_in(field: QLineEdit) -> tuple[float, ...]:
    """A comma with no space after it could be a decimal comma, so it is not read."""
    text = field.text().replace("−", "-").strip(" []()")
    try:
        numbers = tuple(float(part) for part in re.split(r",?\s+|;\s*", text) if part)
        if all(map(math.isfinite, numbers)):
            return numbers
    except ValueError:
        pass
    raise InputError(
        f"{field.accessibleName()}: '{field.text()}' cannot be read. Write numbers with a decimal "
        "point, and a space between them."
    )


def number_field(name: str, hint: str = "") -> QLineEdit:
    field = QLineEdit(placeholderText=hint)
    field.setAccessibleName(name)
    return field


def numbers_text(numbers: tuple[float, ...] | list[float]) -> str:
    return ", ".join(repr(float(each)).removesuffix(".0") for each in numbers)
