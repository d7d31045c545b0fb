from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from overread.domain.errors import InputError
from overread.domain.wording import count
from overread_desktop.dialogs.add_model.draft import Draft, Values
from overread_desktop.dialogs.add_model.questions import Questions
from overread_desktop.dialogs.add_model.step import CardStep, new_form
from overread_desktop.dialogs.add_model.thresholds import Thresholds
from overread_desktop.widgets.basics import STRETCH, choose, chooser, column, label

MODALITIES = {
    "Other, or not known": "other",
    "Radiographs": "radiograph",
    "CT": "ct",
    "MR": "mr",
    "Ultrasound": "ultrasound",
    "Histology": "histology",
    "Skin photographs": "dermatology",
    "Fundus photographs": "fundus",
}
_TASKS = {
    "Choose…": "",
    "One finding: present or absent": "binary",
    "One of several classes": "multiclass",
    "Several findings at once": "multilabel",
}


class ReportsStep(CardStep):
    def __init__(self) -> None:
        super().__init__()
        self.modality = chooser("It reads", MODALITIES.items())
        self.task = chooser("It reports", _TASKS.items())
        self.labels = QPlainTextEdit(tabChangesFocus=True)
        self.labels.setAccessibleName("Its outputs, in order")
        self.labels.setFixedHeight(96)
        self.thresholds, self.questions = Thresholds(), Questions()
        self.use = QLineEdit(placeholderText="Optional. It is printed in reports")
        self.network = QLineEdit(placeholderText="Recognised from the file")
        self.about, self._advice = label(role="muted"), label(role="muted")
        self._outputs: int | None = None
        self._given: list[str] = []
        self._form = form = new_form()
        self.add_row(form, "It reads", self.modality, "modality")
        self.add_row(form, "It reports", self.task, "task")
        self.add_row(form, "Its outputs", column(self.labels, self._advice, gap=3), "labels")
        self.add_row(form, "It flags", self.thresholds, "thresholds")
        self.add_row(form, "Intended use", self.use, "intended_use")
        self.add_row(form, "Network", self.network, "architecture")
        self.setLayout(column(self.questions, form, self.about, STRETCH, gap=14))
        self.setFocusProxy(self.labels)
        self.task.currentIndexChanged.connect(self._offer_thresholds)
        self.labels.textChanged.connect(self._offer_thresholds)
        self.follow(self.modality, self.task, self.labels, self.use, self.network)
        self.thresholds.edited.connect(self.changed)
        self.questions.edited.connect(self.changed)

    def fill(self, draft: Draft) -> None:
        values, facts = draft.values, draft.facts
        labels, columns = list(values.get("labels", ())), values.get("loading.columns")
        self._outputs = len(columns) if columns else facts.outputs
        choose(self.modality, values["modality"])
        choose(self.task, values.get("task", ""))
        self._given = labels
        self.labels.setPlainText("\n".join(labels))
        example = "pneumonia" if self._outputs == 1 else "normal, pneumonia"
        self.labels.setPlaceholderText(f"Such as: {example}")
        has = f"The model has {count(self._outputs, 'output')}. " if self._outputs else ""
        order = "Name each, in the model's order, on a line of its own or with commas between."
        self._advice.setText(has + ("Name the finding it scores." if self._outputs == 1 else order))
        self.thresholds.fill(values.get("task", ""), labels, dict(values.get("thresholds", {})))
        self.use.setText(values.get("intended_use", ""))
        self.use.setCursorPosition(0)
        self.network.setText(values.get("architecture", ""))
        # A graph defines its own network.
        named = bool(facts.architectures) and "architecture" not in facts.questions
        self._form.setRowVisible(self._form.rowCount() - 1, named)
        self.questions.fill(draft)

    def read(self) -> Values:
        return {
            "modality": self.modality.currentData(),
            "task": self.task.currentData(),
            "labels": tuple(self._labels()),
            "thresholds": self.thresholds.read(),
            "intended_use": self.use.text().strip(),
            "architecture": self.network.text().strip(),
        } | self.questions.read()

    def require_answers(self) -> None:
        task, labels = self.task.currentData(), self._labels()
        if not task:
            raise InputError("Choose what kind of thing it reports.")
        if not labels:
            raise InputError("Name its outputs. A model's file seldom says what they mean.")
        if self._outputs not in (None, len(labels)) and (self._outputs, task) != (1, "binary"):
            raise InputError(
                f"The model has {count(self._outputs or 0, 'output')}, and you have named "
                f"{len(labels)}. Name each one, in their order."
            )
        self.questions.require_answers()

    def _labels(self) -> list[str]:
        text = self.labels.toPlainText()
        if text == "\n".join(self._given):
            # A card's label may itself hold a comma.
            return self._given
        text = text.strip()
        names = text.split("\n") if "\n" in text else text.replace("\t", ",").split(",")
        return [name.strip() for name in names if name.strip()]

    def _offer_thresholds(self) -> None:
        self.thresholds.offer(self.task.currentData(), self._labels())
