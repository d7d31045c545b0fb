from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from overread.operations.listing import Contents
from overread_desktop.widgets.basics import button, chooser, column, label, refill

_FIND_LABELS, _IGNORE_LABELS = "find", "ignore"
_COLUMN = "column:"


class VersusForm(QFrame):
    """Which two models, on which studies, by which plan."""

    run_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(250)
        self._contents: Contents | None = None
        self.a, self.b = chooser("Model A"), chooser("Model B")
        self.data, self.split, self.labels = chooser("Studies"), chooser("Split"), chooser("Labels")
        self.plan = chooser("Plan")
        self.data.setPlaceholderText("Add studies first")
        self.context = QPlainTextEdit(
            placeholderText="Where will it be used? No patient details.", tabChangesFocus=True
        )
        self.context.setAccessibleName("Where will it be used?")
        self.compare = button("Compare", self.run_wanted.emit, "primary")
        self._hint = label(role="small")
        self.setLayout(
            column(
                *(label("Model A", "strong"), self.a, label("Model B", "strong"), self.b),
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
        self._contents = contents
        models = list(_versions(contents))
        refill(self.a, models)
        refill(self.b, models)
        if self.a.currentData() == self.b.currentData() and models[1:]:
            self.b.setCurrentIndex(int(self.a.currentIndex() == 0))
        refill(self.data, ((each.name, each.name) for each in contents.datasets))
        earlier = ((f"As {at.run}: {at.model} on {at.data}", at.run) for at in contents.audits)
        refill(self.plan, [("Plan from the description", ""), *earlier])
        self._match_choices()

    def arguments(self) -> dict[str, Any]:
        labels, earlier = self.labels.currentData(), self.plan.currentData()
        return {
            "model": self.a.currentData(),
            "against": self.b.currentData(),
            "data": self.data.currentData(),
            "split": self.split.currentData() or None,
            "label_column": labels.removeprefix(_COLUMN) if labels.startswith(_COLUMN) else None,
            "no_labels": labels == _IGNORE_LABELS,
            "from_audit": earlier or None,
            "context": "" if earlier else self.context.toPlainText().strip(),
        }

    def _match_choices(self) -> None:
        datasets = self._contents.datasets if self._contents else ()
        chosen = next((each for each in datasets if each.name == self.data.currentData()), None)
        splits, columns = (chosen.splits, chosen.columns) if chosen else ({}, ())
        refill(self.split, [("All studies", ""), *((f"Split {name}", name) for name in splits)])
        refill(
            self.labels,
            [
                ("Labels: match by name" if columns else "No labels", _FIND_LABELS),
                *((f"Labels: column {name}", _COLUMN + name) for name in columns),
                ("Ignore the labels", _IGNORE_LABELS),
            ],
        )
        self.split.setEnabled(bool(splits))
        self.labels.setEnabled(bool(columns))
        self.context.setEnabled(not self.plan.currentData())
        are_two = self.a.currentData() != self.b.currentData()
        self.compare.setEnabled(are_two and chosen is not None)
        self._hint.setText(
            "Both models score every image at every level, which takes longer than two audits."
            if are_two
            else "Choose two different models. Add a tool with its checkpoint on the Overview."
        )


def _versions(contents: Contents) -> Iterator[tuple[str, str]]:
    for model in contents.models:
        if model.version == 1:
            yield model.name, model.name
        else:
            for number in range(model.version, 0, -1):
                yield f"{model.name}, version {number}", f"{model.name}@{number}"
