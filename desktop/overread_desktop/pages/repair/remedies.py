"""Which remedies to try. Those that cannot serve the tool are disabled, with the reason."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame

from overread.domain.repair import REMEDIES, Remedy
from overread.domain.repair_tables import REMEDY_WORDS
from overread.domain.tools import ModelVersion
from overread_desktop.widgets.basics import STRETCH, column, label

_DOES: dict[Remedy, str] = {
    "threshold": "Moves the score at which a study is flagged.",
    "recalibration": "Rescales the scores, so that they match how often the finding is there.",
    "batch_norm": "Lets the network get used to the look of the images, without learning labels.",
    "fine_tuning": "Trains the network further, held close to the original. This takes longest.",
}
_CHANGE_WEIGHTS: tuple[Remedy, ...] = ("batch_norm", "fine_tuning")
_GRAPH_LIBRARIES = ("onnxruntime", "torch")
INDENT = 22


class RemedyChoice(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.boxes = {remedy: QCheckBox(REMEDY_WORDS[remedy]) for remedy in REMEDIES}
        self.texts = {remedy: label(role="muted") for remedy in REMEDIES}
        self._obstacle: str | None = None
        for remedy, box in self.boxes.items():
            box.setChecked(True)
            box.toggled.connect(self.changed)
            self.texts[remedy].setContentsMargins(INDENT, 0, 0, 0)
        entries = (column(self.boxes[at], self.texts[at], gap=1) for at in REMEDIES)
        about = (
            "The one that is kept becomes a candidate, which is tested on patients that it has "
            "never seen. The tool stays as it is until a named person approves the candidate."
        )
        heading = label("Remedies, tried from the cheapest", "heading")
        self.setLayout(column(heading, *entries, STRETCH, label(about, "small"), gap=10, margin=14))

    @property
    def ticked(self) -> tuple[Remedy, ...]:
        return tuple(remedy for remedy, box in self.boxes.items() if box.isChecked())

    @property
    def asked(self) -> tuple[Remedy, ...]:
        """Empty for all that can serve, so that the result says why the others were not tried."""
        left_out = any(at.isEnabled() and not at.isChecked() for at in self.boxes.values())
        return self.ticked if left_out else ()

    def show_model(self, model: ModelVersion | None) -> None:
        if (obstacle := _weights_obstacle(model)) == self._obstacle:
            return
        self._obstacle = obstacle
        for remedy, box in self.boxes.items():
            why_not = obstacle if remedy in _CHANGE_WEIGHTS else ""
            box.setEnabled(not why_not)
            box.setChecked(not why_not)
            self.texts[remedy].setText(why_not or _DOES[remedy])


def _weights_obstacle(model: ModelVersion | None) -> str:
    if model is None:
        return "Not possible from results alone: it needs the tool's weights, and images."
    if model.library in _GRAPH_LIBRARIES:
        return (
            "Not possible: ONNX, TorchScript and .pt2 files can be run, but not trained. Ask the "
            "maker for the weights."
        )
    return ""
