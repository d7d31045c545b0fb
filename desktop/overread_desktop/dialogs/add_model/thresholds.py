from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from overread.domain.errors import InputError
from overread.domain.wording import label_text
from overread_desktop.dialogs.add_model.step import new_form, number_field, numbers_in, numbers_text
from overread_desktop.widgets.basics import choose, chooser, column, label, refill, row
from overread_models.card import DEFAULT_THRESHOLD, ModelCard

_HINT = f"{DEFAULT_THRESHOLD} is assumed"


class Thresholds(QWidget):
    """The score at which each finding is flagged. What is typed outlives a change of labels."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.flagged = chooser("The finding that it flags")
        self.lone = number_field("Threshold", _HINT)
        self.by_label: dict[str, QLineEdit] = {}
        self._typed: dict[str, str] = {}
        self._task, self._labels, self._chosen = "", list[str](), False
        self._binary = QWidget()
        at = label("at a score of", wrap=False)
        self._binary.setLayout(row((self.flagged, 1), at, (self.lone, 1)))
        self._several: QFormLayout = new_form()
        self._none = label(role="muted")
        self.setLayout(column(self._binary, self._several, self._none, gap=0))
        self.flagged.activated.connect(self._choose)
        self.flagged.currentIndexChanged.connect(self.edited)
        self.lone.textChanged.connect(self.edited)

    def fill(self, task: str, labels: list[str], thresholds: dict[str, float]) -> None:
        self._typed = {name: numbers_text([at]) for name, at in thresholds.items()}
        self._chosen = task == "binary" and bool(thresholds)
        self.offer(task, labels)
        self.lone.setText(next(iter(self._typed.values())) if self._chosen else "")
        choose(self.flagged, next(iter(thresholds), None) if self._chosen else None)

    def offer(self, task: str, labels: list[str]) -> None:
        self._task, self._labels = task, labels
        lost = refill(self.flagged, ((label_text(name), name) for name in labels))
        if lost or not self._chosen:
            choose(self.flagged, self._usual_finding())
        self.by_label = {}
        while self._several.rowCount():
            self._several.removeRow(0)
        for name in labels if task == "multilabel" else ():
            field = self.by_label[name] = number_field(f"The threshold for {name}", _HINT)
            field.setText(self._typed.get(name, ""))
            field.textChanged.connect(lambda text, name=name: self._note(name, text))
            self._several.addRow(label(f"{label_text(name)} at", wrap=False), field)
        self._binary.setVisible(task == "binary" and bool(labels))
        self._none.setVisible(task not in ("binary", "multilabel") or not labels)
        highest = "The class with the highest score."
        self._none.setText(highest if task == "multiclass" else "Name its outputs first.")

    def read(self) -> dict[str, float]:
        if self._task != "binary" or not self._labels:
            given = {name: _threshold(field) for name, field in self.by_label.items()}
            return {name: at for name, at in given.items() if at is not None}
        finding, at = self.flagged.currentData(), _threshold(self.lone)
        if at is None and finding == self._usual_finding():
            return {}
        return {finding: at or DEFAULT_THRESHOLD}

    def _usual_finding(self) -> str | None:
        if not self._labels:
            return None
        draft = ModelCard.model_construct(task="binary", labels=tuple(self._labels))  # type: ignore[call-arg]
        return draft.findings[0]

    def _choose(self) -> None:
        self._chosen = True

    def _note(self, name: str, text: str) -> None:
        self._typed[name] = text
        self.edited.emit()


def _threshold(field: QLineEdit) -> float | None:
    numbers = numbers_in(field)
    if numbers[1:] or not all(0 < each < 1 for each in numbers):
        raise InputError(f"{field.accessibleName()} should be one score between 0 and 1, as 0.35.")
    return next(iter(numbers), None)
