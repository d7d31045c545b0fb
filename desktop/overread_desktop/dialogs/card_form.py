from typing import get_args

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from overread.domain.errors import InputError
from overread_desktop.widgets.basics import chooser, label, row
from overread_models.card import Modality, ModelCard
from overread_models.card_file import build_card

_TASKS = {
    "One finding: present or absent": "binary",
    "One of several classes": "multiclass",
    "Several findings at once": "multilabel",
}
_RESIZES = {"Stretch": "stretch", "Crop the centre": "center_crop", "Pad with black": "pad"}
_SCALINGS: dict[str, dict[str, object]] = {
    "Three channels, ImageNet mean and SD": {
        "mean": (0.485, 0.456, 0.406),
        "std": (0.229, 0.224, 0.225),
    },
    "Three channels, 0 to 1": {},
    "Three channels, −1 to 1": {"range": (-1, 1)},
    "One channel, 0 to 1": {"channels": 1},
    "One channel, −1 to 1": {"channels": 1, "range": (-1, 1)},
}


class CardForm(QWidget):
    """The questions that make a card, for a model that came without one."""

    def __init__(self) -> None:
        super().__init__()
        self.architecture = QLineEdit(
            placeholderText="A torchvision or timm name, such as resnet18"
        )
        modalities = (
            (name.upper() if len(name) == 2 else name.capitalize(), name)
            for name in get_args(Modality)
        )
        self.modality = chooser("Modality", modalities)
        self.task = chooser("Task", _TASKS.items())
        self.labels = QLineEdit(placeholderText="In the order of its outputs: normal, pneumonia")
        self.side = QSpinBox(minimum=8, maximum=4096, value=224, suffix=" px square")
        self.resize_rule = chooser("Resizing", _RESIZES.items())
        self.scaling = chooser("Pixel scaling", ((name, name) for name in _SCALINGS))
        self.threshold = QDoubleSpinBox(decimals=3, minimum=0.001, maximum=0.999, value=0.5)
        self.task.currentIndexChanged.connect(
            lambda: self.threshold.setEnabled(self.task.currentData() != "multiclass")
        )
        form = QFormLayout(self, horizontalSpacing=14, verticalSpacing=8)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(label("No card? The model's author can answer these.", "strong"))
        form.addRow("Architecture", self.architecture)
        form.addRow("It reads", row((self.modality, 1), (self.task, 2)))
        form.addRow("Labels", self.labels)
        form.addRow("Input", row((self.side, 1), (self.resize_rule, 2)))
        form.addRow("Pixel scaling", self.scaling)
        form.addRow("Flags at a score of", self.threshold)

    def card(self) -> ModelCard:
        labels = [name.strip() for name in self.labels.text().split(",") if name.strip()]
        if not (labels and self.architecture.text().strip()):
            raise InputError("Choose a model card, or fill in the architecture and the labels.")
        card = build_card(
            {
                "architecture": self.architecture.text().strip(),
                "modality": self.modality.currentData(),
                "task": self.task.currentData(),
                "labels": labels,
                "input": {
                    "size": self.side.value(),
                    "resize": self.resize_rule.currentData(),
                    **_SCALINGS[self.scaling.currentData()],
                },
            }
        )
        flagged = () if card.task == "multiclass" else card.findings
        return card.model_copy(
            update={"thresholds": dict.fromkeys(flagged, self.threshold.value())}
        )
