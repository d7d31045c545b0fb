"""What is to be explained, and how."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from overread.domain.cases import Dataset
from overread.domain.segmenters import Segmenter
from overread.domain.tools import ModelVersion
from overread.domain.wording import capitalised, label_text
from overread.operations.explaining.requests import Explain
from overread.operations.explaining.setup import why_no_editor
from overread.operations.listing import Contents
from overread_desktop.widgets.basics import chooser, column, holder, label, plain_tip, refill
from overread_desktop.widgets.fold import Fold
from overread_desktop.widgets.path_field import PathField

BOX, SNAP = "box", "snap"


class Options(QWidget):
    subject_changed = Signal()
    """The model or the studies."""

    def __init__(self) -> None:
        super().__init__()
        self._contents: Contents | None = None
        self._subject: tuple[ModelVersion, Dataset | None] | None = None
        self._segmenters: tuple[Segmenter, ...] = ()
        self.model, self.data, self.split = chooser("Model"), chooser("Studies"), chooser("Split")
        self.finding, self.region = chooser("Finding"), chooser("Region")
        self.second, self.learn_from = chooser("Second model"), chooser("Learn from")
        self.segmenter = chooser("Segmenter")
        self.candidates = QSpinBox(minimum=1, maximum=12)
        self.candidates.setValue(Explain.model_fields["candidates"].default)
        self.editor = PathField("Text-guided editor", "folder", "", "None")
        self.editor.setEnabled(why_no_editor() is None)
        self.editor.setToolTip(plain_tip(why_no_editor() or "A folder with a diffusers pipeline"))
        self.why = label(role="small")
        usual = _form(
            ("Model", self.model),
            ("Studies", self.data),
            ("Split", self.split),
            ("Finding", self.finding),
            ("Edit within", self.region),
            ("Confirm with", self.second),
        )
        rare = _form(
            ("Candidates", self.candidates),
            ("Learn from", self.learn_from),
            ("Segmenter", self.segmenter),
            ("Text editor", self.editor),
        )
        self.setLayout(column(usual, Fold("more options", holder(rare)), self.why))
        for box in (self.model, self.data):
            box.currentIndexChanged.connect(self._match_subject)
        self.split.currentIndexChanged.connect(self.subject_changed)
        self.segmenter.currentIndexChanged.connect(self._match_segmenter)

    def show_contents(self, contents: Contents, segmenters: tuple[Segmenter, ...]) -> None:
        self._contents, self._segmenters = contents, segmenters
        models = sorted(
            {at.name for at in contents.models}, key=lambda at: (bool(contents.candidate(at)), at)
        )
        data = [(at.name, at.name) for at in contents.datasets]
        refill(self.learn_from, [("The same studies", None), *data])
        refill(self.model, ((at, at) for at in models))
        refill(self.data, data)
        self._match_subject()

    @property
    def chosen_model(self) -> ModelVersion | None:
        versions = self._contents.models if self._contents else ()
        named = [at for at in versions if at.name == self.model.currentData()]
        return max(named, key=lambda at: at.version, default=None)

    @property
    def can_explain(self) -> bool:
        return bool((model := self.chosen_model) and not model.card.input.depth)

    def subject(self) -> dict[str, Any]:
        boxes = {"model": self.model, "data": self.data, "segmenter": self.segmenter}
        return {name: box.currentData() for name, box in boxes.items()}

    def arguments(self) -> dict[str, Any]:
        region = self.region.currentData()
        return self.subject() | {
            "label": self.finding.currentData(),
            "split": self.split.currentData(),
            "region": None if region in (BOX, SNAP) else region,
            "second_model": self.second.currentData(),
            "candidates": self.candidates.value(),
            "learn_from": self.learn_from.currentData(),
            "editor": self.editor.path(),
        }

    def _match_subject(self) -> None:
        if self._contents is None or (model := self.chosen_model) is None:
            return
        data = self.data.currentData()
        dataset = next((at for at in self._contents.datasets if at.name == data), None)
        splits = dataset.splits if dataset else {}
        refill(self.split, [("All", None), *((at, at) for at in splits)])
        self.split.setEnabled(bool(splits))
        refill(self.finding, ((capitalised(label_text(at)), at) for at in model.card.findings))
        others = dict.fromkeys(at.name for at in self._contents.models if at.sha256 != model.sha256)
        others.pop(model.name, None)
        refill(self.second, [("No second model", None), *((at, at) for at in others)])
        if self._subject and self._subject[0].card.modality != model.card.modality:
            refill(self.segmenter, ())
            refill(self.region, ())
        suitable = (at for at in self._segmenters if at.card.modality == model.card.modality)
        refill(self.segmenter, [*((at.name, at.name) for at in suitable), ("None", "none")])
        self._match_segmenter()
        self.why.setText("" if self.can_explain else "Overread does not explain 3-D networks.")
        self.why.setVisible(not self.can_explain)
        # A name can come to mean other studies, or another version.
        if (model, dataset) != self._subject:
            self._subject = model, dataset
            self.subject_changed.emit()

    def _match_segmenter(self) -> None:
        name = self.segmenter.currentData()
        card = next((at.card for at in self._segmenters if at.name == name), None)
        regions: list[tuple[str, str | None]] = [(capitalised(card.anatomy), None)] if card else []
        regions += [
            ("The most salient part", "salient"),
            ("A box that I draw", BOX),
            ("What stands out in my box", SNAP),
            ("The whole image, to find shortcuts", "whole"),
        ]
        parts = [(capitalised(at), at) for at in card.parts] if card else []
        if refill(self.region, regions + parts):
            self.region.currentIndexChanged.emit(self.region.currentIndex())


def _form(*rows: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=12, verticalSpacing=6)
    form.setContentsMargins(0, 0, 0, 0)
    for title, field in rows:
        form.addRow(title, field)
    return form
