from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QPlainTextEdit

from overread.domain import wording
from overread.domain.cases import Dataset
from overread.domain.tools import ModelVersion
from overread.operations.listing import Contents
from overread_desktop.pages.audit.study_choice import StudyChoice
from overread_desktop.widgets.basics import button, chooser, column, label, plain_tip, refill, row

_EXAMPLE = (
    "For example: paediatric emergency department, mobile units, a miss is worse than a false flag"
)
_TARGET_TIP = (
    "Studies from the place of use, which need no labels. The shifts that best explain how they "
    "differ from these studies are added to the plan."
)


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
        self._models: dict[str, ModelVersion] = {}
        self._studies = studies = StudyChoice()
        self.data, self.split, self.labels = studies.data, studies.split, studies.labels
        self.model = chooser("Tool")
        self.target = chooser("Another site", letters=6)
        self.target.setToolTip(plain_tip(_TARGET_TIP))
        self.model.setPlaceholderText("Add a tool first")
        self.context = QPlainTextEdit(placeholderText=_EXAMPLE, tabChangesFocus=True)
        self.context.setAccessibleName("Where will it be used?")
        self.propose = button("Propose a plan", self.plan_wanted.emit, "primary")
        self.debate = QCheckBox("Debate the plan")
        self.debate.setChecked(True)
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
                self.debate,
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
        return self._studies.dataset

    @property
    def modality(self) -> str:
        model = self._models.get(self.model.currentData())
        return model.card.modality if model else "other"

    def show_contents(self, contents: Contents) -> None:
        before = self._models.get(self.model.currentData())
        self._models = {model.name: model for model in contents.models}
        titles = (
            wording.model_title(at) + " (a candidate)" * bool(contents.candidate(at.name))
            for at in contents.models
        )
        refill(self.model, zip(titles, self._models, strict=True))
        # A new version keeps the name, but needs a plan of its own.
        changed = self._models.get(self.model.currentData()) != before
        changed |= self._studies.offer(contents.datasets)
        assistant = contents.assistant
        self._planner.setText(wording.assistant_text(assistant.path, assistant.unavailable))
        self.debate.setHidden(bool(assistant.unavailable))
        self._offer_choices()
        if changed:
            self.subject_changed.emit()

    def arguments(self) -> dict[str, Any]:
        context = self.context.toPlainText().strip()
        return {"model": self.model.currentData(), "context": context, **self._studies.arguments()}

    def other_site(self) -> dict[str, str]:
        return {"target": name} if (name := self.target.currentData()) else {}

    def _offer_choices(self) -> None:
        dataset = self.dataset
        others = [name for name in self._studies.datasets if name != self.data.currentData()]
        refill(
            self.target,
            [("No studies from another site", ""), *((f"Other site: {at}", at) for at in others)],
        )
        self.target.setEnabled(bool(others))
        left_out = dataset.excluded if dataset else 0
        self._included.setText(f"The inclusion rules leave out {wording.count(left_out, 'image')}.")
        self._included.setVisible(bool(left_out))
