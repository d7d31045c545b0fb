from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from overread.operations.listing import Contents
from overread_desktop.pages.audit.study_choice import StudyChoice
from overread_desktop.widgets.basics import button, chooser, column, label, refill

_PLAN_LIST_PIXELS = 520


class VersusForm(QFrame):
    """Which two models, on which studies, by which plan."""

    run_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(250)
        self.a, self.b = chooser("Model A"), chooser("Model B")
        self._studies = studies = StudyChoice()
        self.data, self.split, self.labels = studies.data, studies.split, studies.labels
        self.plan = chooser("Plan")
        self.plan.view().setMinimumWidth(_PLAN_LIST_PIXELS)
        for box in (self.a, self.b):
            box.setPlaceholderText("Add a tool first")
        self.context = QPlainTextEdit(
            placeholderText="Where will it be used? No patient details.", tabChangesFocus=True
        )
        self.context.setAccessibleName("Where will it be used?")
        self.compare = button("Compare", self.run_wanted.emit, "primary")
        self._hint = label(role="small")
        self.setLayout(
            column(
                *(label("Model A: the new one", "strong"), self.a),
                *(label("Model B: the one in use", "strong"), self.b),
                *(label("Studies", "strong"), self.data, self.split, self.labels),
                *(label("Plan", "strong"), self.plan, (self.context, 1)),
                self.compare,
                self._hint,
                margin=14,
            )
        )
        for box in (self.a, self.b, self.data, self.plan):
            box.currentIndexChanged.connect(self._match_choices)
        self._match_choices()

    def show_contents(self, contents: Contents) -> None:
        models = list(_versions(contents))
        refill(self.a, models)
        refill(self.b, models)
        if self.a.currentData() == self.b.currentData() and models[1:]:
            self.b.setCurrentIndex(int(self.a.currentIndex() == 0))
        self._studies.offer(contents.datasets)
        earlier = ((f"As {at.run}: {contents.subject(at)}", at.run) for at in contents.audits)
        refill(self.plan, [("Plan from the description", ""), *earlier])
        self._match_choices()

    def arguments(self) -> dict[str, Any]:
        earlier = self.plan.currentData()
        return {
            "model": self.a.currentData(),
            "against": self.b.currentData(),
            **self._studies.arguments(),
            "from_audit": earlier or None,
            "context": "" if earlier else self.context.toPlainText().strip(),
        }

    def _match_choices(self) -> None:
        self.context.setEnabled(not self.plan.currentData())
        are_two = self.a.currentData() != self.b.currentData()
        self.compare.setEnabled(are_two and self._studies.dataset is not None)
        self._hint.setText(
            "Both models score every image at every level, which takes longer than two audits."
            if are_two
            else "Choose two different models. Add a tool with its checkpoint on the Overview."
        )


def _versions(contents: Contents) -> Iterator[tuple[str, str]]:
    for model in contents.models:
        if model.version == 1:
            yield model.name + " (a candidate)" * bool(contents.candidate(model.name)), model.name
        else:
            for number in range(model.version, 0, -1):
                yield f"{model.name}, version {number}", f"{model.name}@{number}"
