from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from overread.domain import wording
from overread.domain.cases import Dataset
from overread.operations.listing import Contents
from overread_desktop.widgets.basics import button, chooser, column, label, plain_tip, refill, row

_EXAMPLE = (
    "For example: paediatric emergency department, mobile units, a miss is worse than a false flag"
)
_TARGET_TIP = (
    "Studies from the place of use, which need no labels. The shifts that best explain how they "
    "differ from these studies are added to the plan."
)
_FIND_LABELS, _IGNORE_LABELS = "find", "ignore"
_COLUMN = "column:"


class SubjectForm(QFrame):
    """Which tool, on which studies, for use where."""

    plan_wanted = Signal()
    tool_wanted = Signal()
    studies_wanted = Signal()
    subject_changed = Signal()
    selection_changed = Signal()
    """Of the split or the labels, which leave a plan usable."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(300)
        self._datasets: dict[str, Dataset] = {}
        self._modalities: dict[str, str] = {}
        self.model, self.data = chooser("Tool"), chooser("Studies")
        self.split, self.labels = chooser("Split", letters=6), chooser("Labels", letters=6)
        self.target = chooser("Another site", letters=6)
        self.target.setToolTip(plain_tip(_TARGET_TIP))
        self.model.setPlaceholderText("Add a tool first")
        self.data.setPlaceholderText("Add studies first")
        self.context = QPlainTextEdit(placeholderText=_EXAMPLE, tabChangesFocus=True)
        self.context.setAccessibleName("Where will it be used?")
        self.propose = button("Propose a plan", self.plan_wanted.emit, "primary")
        self._planner, self._included = label(role="small"), label(role="small")
        self.setLayout(
            column(
                label("Tool", "strong"),
                row((self.model, 1), button("Add…", self.tool_wanted.emit)),
                label("Studies", "strong"),
                row((self.data, 1), button("Add…", self.studies_wanted.emit)),
                self.split,
                self.labels,
                self._included,
                label("Where will it be used?", "strong"),
                (self.context, 1),
                label("Printed on the report: no patient details.", "small"),
                self.target,
                self.propose,
                self._planner,
                margin=14,
            )
        )
        self.model.currentIndexChanged.connect(self.subject_changed)
        self.data.currentIndexChanged.connect(self._offer_choices)
        self.data.currentIndexChanged.connect(self.subject_changed)
        self.target.currentIndexChanged.connect(self.subject_changed)
        self.split.currentIndexChanged.connect(self.selection_changed)
        self.labels.currentIndexChanged.connect(self.selection_changed)

    @property
    def complete(self) -> bool:
        return bool(self.model.currentData() and self.data.currentData())

    @property
    def dataset(self) -> Dataset | None:
        return self._datasets.get(self.data.currentData())

    @property
    def modality(self) -> str:
        return self._modalities.get(self.model.currentData(), "other")

    def show_contents(self, contents: Contents) -> None:
        self._modalities = {model.name: model.card.modality for model in contents.models}
        self._datasets = {dataset.name: dataset for dataset in contents.datasets}
        changed = refill(self.model, ((model.name, model.name) for model in contents.models))
        changed |= refill(self.data, ((name, name) for name in self._datasets))
        assistant = contents.assistant
        self._planner.setText(wording.assistant_text(assistant.path, assistant.unavailable))
        self._offer_choices()
        if changed:
            self.subject_changed.emit()

    def arguments(self) -> dict[str, Any]:
        labels = self.labels.currentData()
        return {
            "model": self.model.currentData(),
            "data": self.data.currentData(),
            "split": self.split.currentData() or None,
            "label_column": labels.removeprefix(_COLUMN) if labels.startswith(_COLUMN) else None,
            "no_labels": labels == _IGNORE_LABELS,
            "context": self.context.toPlainText().strip(),
        }

    def other_site(self) -> dict[str, str]:
        return {"target": name} if (name := self.target.currentData()) else {}

    def _offer_choices(self) -> None:
        dataset = self.dataset
        others = [name for name in self._datasets if name != self.data.currentData()]
        refill(
            self.target,
            [("No studies from another site", ""), *((f"Other site: {at}", at) for at in others)],
        )
        self.target.setEnabled(bool(others))
        splits, columns = (dataset.splits, dataset.columns) if dataset else ({}, ())
        refill(
            self.split,
            [
                (
                    f"All {wording.count(dataset.studies, 'study')}" if dataset else "All studies",
                    "",
                ),
                *(
                    (f"Split {name} ({wording.count(number, 'image')})", name)
                    for name, number in splits.items()
                ),
            ],
        )
        refill(
            self.labels,
            [
                ("Labels: match them by name" if columns else "No labels", _FIND_LABELS),
                *((f"Labels: column {name}", _COLUMN + name) for name in columns),
                ("Ignore the labels", _IGNORE_LABELS),
            ],
        )
        left_out = dataset.excluded if dataset else 0
        self._included.setText(f"The inclusion rules leave out {wording.count(left_out, 'image')}.")
        self._included.setVisible(bool(left_out))
        self.split.setEnabled(bool(splits))
        self.labels.setEnabled(bool(columns))
