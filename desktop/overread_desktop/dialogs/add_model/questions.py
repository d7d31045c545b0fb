from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from overread.domain.errors import InputError
from overread_desktop.dialogs.add_model.draft import Draft, Values
from overread_desktop.dialogs.add_model.step import new_form
from overread_desktop.widgets.basics import choose, chooser, label

_TITLES = {
    "architecture": "Network",
    "input.transform_input": "Rescales its input",
    "loading.head": "Last layers",
    "loading.ignore": "Tensors to ignore",
    "loading.output": "Scores are in",
    "loading.weights": "Weights to use",
}
_LISTS = ("loading.head", "loading.ignore")


class Questions(QWidget):
    """What only some files leave open, each with the engine's own explanation."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QComboBox | QLineEdit] = {}
        self._form = new_form()
        self.setLayout(self._form)

    def fill(self, draft: Draft) -> None:
        self.fields = {}
        while self._form.rowCount():
            self._form.removeRow(0)
        if draft.facts.questions:
            self._form.addRow(label("Questions for the model's author", "strong"))
        for key, why in draft.facts.questions.items():
            self.fields[key] = field = self._field(key, draft)
            self._form.addRow(_TITLES.get(key, key), field)
            self._form.addRow("", label(why, "muted"))
        self.setVisible(bool(self.fields))

    def read(self) -> Values:
        return {key: _answer(key, field) for key, field in self.fields.items()}

    def require_answers(self) -> None:
        if open_key := next((key for key, at in self.read().items() if at is None), None):
            raise InputError(
                f"Answer '{_TITLES.get(open_key, open_key)}': the scores depend on it."
            )

    def _field(self, key: str, draft: Draft) -> QComboBox | QLineEdit:
        value, title = draft.values.get(key), _TITLES.get(key, key)
        if key == "input.transform_input":
            box = chooser(title, [("Choose…", None), ("Yes", True), ("No", False)])
        elif key == "architecture":
            names = dict.fromkeys(filter(None, (value, *draft.facts.architectures)))
            box = chooser(title, [("Choose…", None), *((name, name) for name in names)])
        else:
            text = ", ".join(value or ()) if key in _LISTS else "" if value is None else str(value)
            edit = QLineEdit(text, placeholderText="With commas between" * (key in _LISTS))
            edit.setAccessibleName(title)
            edit.textChanged.connect(self.edited)
            return edit
        choose(box, value)
        box.currentIndexChanged.connect(self.edited)
        return box


def _answer(key: str, field: QComboBox | QLineEdit) -> object:
    if isinstance(field, QComboBox):
        return field.currentData()
    parts = tuple(filter(None, (part.strip(" []\"'") for part in field.text().split(","))))
    if key in _LISTS or not parts:
        return parts or None
    return int(parts[0]) if key == "loading.output" and parts[0].isdecimal() else parts[0]
