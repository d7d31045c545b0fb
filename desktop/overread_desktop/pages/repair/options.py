"""The folded choices of a repair or a training. What is left alone is chosen by Overread."""

from typing import Any

from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QFrame, QLineEdit, QWidget

from overread.domain.gate import GateCriteria
from overread_desktop.widgets.basics import STRETCH, card, chooser, label, row

_AUTOMATIC = "Automatic"
_LAYERS = (
    (_AUTOMATIC, None),
    ("All layers", "full"),
    ("The later layers", "partial"),
    ("The last layer only", "head"),
    ("More and more layers", "gradual"),
)
_LOSSES = (
    (_AUTOMATIC, None),
    ("Plain", "plain"),
    ("Weighted to rare classes", "weighted"),
    ("Focal: stress hard cases", "focal"),
)
_ANCHORS = (
    (_AUTOMATIC, None),
    ("Evenly (L2-SP)", "l2sp"),
    ("By importance (Fisher)", "fisher"),
    ("Not at all", "none"),
)


class WholeNumber(QLineEdit):
    """Left empty, it is no choice. The request checks its range, and names the fault."""

    def __init__(self, name: str, unset: str = _AUTOMATIC, digits: int = 7) -> None:
        super().__init__(placeholderText=unset)
        self.setAccessibleName(name)
        self.setValidator(QRegularExpressionValidator(f"[0-9]{{0,{digits}}}", self))

    def value(self) -> int | None:
        return int(self.text()) if self.text() and self.isEnabled() else None


class LearningOptions(QFrame):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.unfreeze, self.loss = chooser("Layers", _LAYERS), chooser("Loss", _LOSSES)
        self.steps = WholeNumber("Most steps")
        self.form = fields(self.unfreeze, self.loss, self.steps)
        self.setLayout(row(card(label(title, "heading"), self.form, STRETCH)))

    def arguments(self) -> dict[str, Any]:
        return {
            "unfreeze": self.unfreeze.currentData(),
            "loss": self.loss.currentData(),
            "steps": self.steps.value(),
        }


class RepairOptions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.learning = LearningOptions("Fine-tuning")
        self.anchor = chooser("Hold to the original", _ANCHORS)
        self.learning.form.addRow(self.anchor.accessibleName(), self.anchor)
        self.new_cases = WholeNumber("Most new studies", "All")
        self.replay = WholeNumber("Old cases in a batch, %", digits=2)
        about_new = "Old cases are replayed among the new, so that the model does not forget them."
        self._new = card(
            label("New cases", "heading"),
            fields(self.new_cases, self.replay),
            label(about_new, "small"),
            STRETCH,
        )
        usual = GateCriteria()
        self.most_forgetting = _points("Largest fall measured", usual.most_forgetting, 0)
        self.margin = _points("Fall to be ruled out", usual.margin, 0.1)
        self.full_audit = QCheckBox("Audit again in full, however long it takes")
        about_criteria = (
            "Of balanced accuracy on the old cases. Fix these before you see a result: they are "
            "printed in the change record."
        )
        criteria = card(
            label("To pass", "heading"),
            fields(self.most_forgetting, self.margin),
            label(about_criteria, "small"),
            self.full_audit,
            STRETCH,
        )
        self.setLayout(row((self.learning, 1), (self._new, 1), (criteria, 1), gap=12))

    def match(self, *, fine_tunes: bool, has_new_cases: bool, has_model: bool) -> None:
        self.full_audit.setEnabled(has_model)
        self.learning.setEnabled(fine_tunes)
        self._new.setEnabled(has_new_cases)
        self.replay.setEnabled(fine_tunes)

    def arguments(self) -> dict[str, Any]:
        """What is disabled is not sent, whatever it holds."""
        chosen: dict[str, Any] = {
            "most_forgetting": round(self.most_forgetting.value() / 100, 4),
            "margin": round(self.margin.value() / 100, 4),
            "full_audit": self.full_audit.isEnabled() and self.full_audit.isChecked(),
            "new_cases": self.new_cases.value(),
        }
        if (replay := self.replay.value()) is not None:
            chosen["replay"] = replay / 100
        if self.learning.isEnabled():
            chosen |= self.learning.arguments() | {"anchor": self.anchor.currentData()}
        return chosen


def text_field(name: str, hint: str = "") -> QLineEdit:
    edit = QLineEdit(placeholderText=hint)
    edit.setAccessibleName(name)
    return edit


def fields(*boxes: QWidget) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    for box in boxes:
        form.addRow(box.accessibleName(), box)
    return form


def _points(name: str, share: float, least: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=1, minimum=least, maximum=50, suffix=" points")
    box.setAccessibleName(name)
    box.setValue(100 * share)
    return box
