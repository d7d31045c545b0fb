"""Which network to train, on which studies, and from which weights."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from overread.operations.listing import Contents
from overread.operations.training.requests import HUB, SCRATCH
from overread_desktop.dialogs.add_model.reports_step import MODALITIES
from overread_desktop.pages.audit.study_choice import StudyChoice
from overread_desktop.pages.repair.options import LearningOptions, WholeNumber, fields, text_field
from overread_desktop.pages.repair.subject import free_name
from overread_desktop.widgets.basics import STRETCH, card, chooser, column, label
from overread_desktop.widgets.fold import Fold
from overread_desktop.widgets.path_field import PathField

_OTHER, _FILE = "", "file"
_NETWORKS = (
    ("ResNet-18: quick, and a good start", "resnet18"),
    ("ResNet-50", "resnet50"),
    ("DenseNet-121", "densenet121"),
    ("EfficientNetV2-S", "efficientnet_v2_s"),
    ("Inception v3", "inception_v3"),
    ("VGG-16", "vgg16"),
    ("3-D ResNet-18, for volumes", "resnet18_3d"),
    ("3-D DenseNet-121, for volumes", "densenet121_3d"),
    ("Another, by name", _OTHER),
)
_STARTS = (
    ("Nothing (from scratch)", SCRATCH),
    ("Published weights (a download)", HUB),
    ("A checkpoint on this computer", _FILE),
)
_DOWNLOAD = "The weights are downloaded from the Hugging Face Hub. No image or label is sent."


class TrainForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._taken: set[str] = set()
        self.studies = studies = StudyChoice(may_ignore_labels=False)
        modalities = [("As the DICOM files say", None), *MODALITIES.items()]
        self.modality = chooser("Images", modalities)
        self.network, self.start = chooser("Network", _NETWORKS), chooser("Start from", _STARTS)
        self.other = QLineEdit(placeholderText="A torchvision or timm name")
        self.other.setAccessibleName("Another network")
        self.file, self._download = PathField("Checkpoint", "file"), label(_DOWNLOAD, "small")
        self.name = text_field("Name")
        self.use = text_field("Intended use", "For its card")
        self.options, self.side = LearningOptions("Training"), WholeNumber("Image side, px")
        self.options.form.addRow(self.side.accessibleName(), self.side)
        self._form = fields(
            *(studies.data, studies.labels, self.modality, self.network, self.other),
            *(self.start, self.file, self._download, self.name, self.use),
        )
        choices = card(label("What to train", "heading"), self._form)
        self.setLayout(column(choices, Fold("training options", self.options), STRETCH, gap=12))
        for box in (self.network, self.start):
            box.currentIndexChanged.connect(self._match)
        for edit in (self.other, self.file.edit, self.name):
            edit.textChanged.connect(self.changed)
        studies.data.currentIndexChanged.connect(self._suggest_name)
        self._match()

    @property
    def lacking(self) -> str:
        """What must be done before a training can start."""
        if self.studies.dataset is None:
            return "Add labelled studies under Studies first."
        if not self._architecture:
            return "Name the network."
        if self.start.currentData() == _FILE and self.file.path() is None:
            return "Choose the checkpoint."
        return "" if self.name.text().strip() else "Give the model a name."

    def show_contents(self, contents: Contents) -> None:
        self._taken = {tool.name for tool in contents.tools}
        self.studies.offer(at for at in contents.datasets if at.labelled)
        self._suggest_name()
        self.changed.emit()

    def arguments(self) -> dict[str, Any]:
        start, file = self.start.currentData(), self.file.path()
        return {
            **self.studies.arguments(),
            **self.options.arguments(),
            "architecture": self._architecture,
            "weights": str(file.absolute()) if start == _FILE and file else start,
            "modality": self.modality.currentData(),
            "size": self.side.value(),
            "name": self.name.text(),
            "intended_use": self.use.text().strip(),
        }

    @property
    def _architecture(self) -> str:
        return self.network.currentData() or self.other.text().strip()

    def _suggest_name(self) -> None:
        if not self.name.isModified() or self.name.text().strip() in self._taken:
            data = self.studies.data.currentData()
            self.name.setText(free_name(data, "model", self._taken) if data else "")

    def _match(self) -> None:
        self._form.setRowVisible(self.other, self.network.currentData() == _OTHER)
        self._form.setRowVisible(self.file, self.start.currentData() == _FILE)
        self._form.setRowVisible(self._download, self.start.currentData() == HUB)
        self.changed.emit()
