"""The two ways in which a tool enters the workspace."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from overread_desktop.widgets.basics import STRETCH, button, card, column, label, row

Action = Callable[[], object]


class AddToolDialog(QDialog):
    def __init__(self, parent: QWidget, from_results: Action, from_checkpoint: Action) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a tool")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        results = self._way(
            "I have its results",
            "A table, HL7 messages or DICOM structured reports, as most vendors' tools give. "
            "That is enough to monitor it and to test it for acceptance.",
            "From its results",
            from_results,
        )
        checkpoint = self._way(
            "I have the model itself",
            "A checkpoint, an ONNX file or a bundle. Overread can then also run it on your "
            "studies, and audit it under changed images.",
            "From a checkpoint",
            from_checkpoint,
        )
        ways = row((results, 1), (checkpoint, 1), gap=14)
        cancel = row(STRETCH, button("Cancel", self.reject))
        self.setLayout(column(label("Add a tool", "title"), ways, cancel, gap=14, margin=22))

    def _way(self, title: str, text: str, verb: str, action: Action) -> QWidget:
        def go() -> None:
            self.accept()
            action()

        advice = label(text, "muted")
        advice.setMinimumWidth(270)
        return card(label(title, "heading"), advice, STRETCH, button(verb, go, "primary"), gap=10)
