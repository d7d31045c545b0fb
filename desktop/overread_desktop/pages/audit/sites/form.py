from typing import Any, get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from overread.domain.real_shift import DataComparison
from overread.operations.listing import Contents
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    label,
    refill,
)
from overread_models.card import Modality

_IN_CAPITALS = ("ct", "mr")


class SitesForm(QFrame):
    """Which two data sets, seen as which tool is given them."""

    run_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(260)
        self.data, self.target = chooser("Studies"), chooser("Target studies")
        self.model = chooser("Seen as")
        named = (
            (at.upper() if at in _IN_CAPITALS else at.title(), at) for at in get_args(Modality)
        )
        self.modality = chooser("Modality", [("From the tool or the headers", ""), *named])
        self.data.setPlaceholderText("Add studies first")
        self.target.setPlaceholderText("Add a second data set")
        self.compare = button("Compare", self.run_wanted.emit, "primary")
        self.setLayout(
            column(
                label("Studies", "strong"),
                self.data,
                label("Target: the other site", "strong"),
                self.target,
                label("Seen as", "strong"),
                self.model,
                label("Modality", "strong"),
                self.modality,
                self.compare,
                label("Only the images are used: no labels, and no scores.", "small"),
                STRETCH,
                margin=14,
            )
        )
        self._names: list[str] = []
        self.data.currentIndexChanged.connect(self._offer_targets)
        self._offer_targets()

    def show_contents(self, contents: Contents) -> None:
        self._names = [dataset.name for dataset in contents.datasets]
        refill(self.data, ((name, name) for name in self._names))
        tools = ((f"Input of {model.name}", model.name) for model in contents.models)
        refill(self.model, [*tools, ("Displayed, at 224 px", "")])
        self._offer_targets()

    def show_subject(self, comparison: DataComparison) -> None:
        choose(self.data, comparison.data.name)
        choose(self.target, comparison.target.name)
        choose(self.model, comparison.model or "")

    def arguments(self) -> dict[str, Any]:
        return {
            "data": self.data.currentData(),
            "target": self.target.currentData(),
            "model": self.model.currentData() or None,
            "modality": self.modality.currentData() or None,
        }

    def _offer_targets(self) -> None:
        others = [name for name in self._names if name != self.data.currentData()]
        refill(self.target, ((name, name) for name in others))
        self.compare.setEnabled(bool(others))
