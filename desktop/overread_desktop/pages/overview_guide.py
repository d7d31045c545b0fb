"""The strip that leads a new user from adding a tool to signing its report."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from overread_desktop.pages.overview_story import Stage
from overread_desktop.widgets.basics import button, column, label, plain_tip, restyle, row

_ALL_DONE = "Each step has been taken at least once. That is not a verdict on any tool."


class Guide(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self._stages: Sequence[Stage] = ()
        self.buttons: list[QPushButton] = []
        self._row, self.advice = row(gap=6), label(role="muted")
        self.setLayout(column(self._row, self.advice, gap=6, margin=10))
        self.hide()

    def show_stages(self, stages: Sequence[Stage], narration: str = "") -> None:
        """The narration is the demo's, and stands in for the advice."""
        self._stages = stages
        while len(self.buttons) < len(stages):
            self.buttons.append(button("", partial(self._open, len(self.buttons))))
            self._row.addWidget(self.buttons[-1], 1)
        coming = next((at for at in stages if at.is_possible and not at.is_done), None)
        for number, (stage, step) in enumerate(zip(stages, self.buttons, strict=True), 1):
            state = "next" if stage is coming else "done" if stage.is_done else "to do"
            step.setText(f"{'✓' if stage.is_done else number}  {stage.title}")
            step.setAccessibleName(f"Step {number}, {stage.title}: {state}")
            step.setToolTip(plain_tip("" if stage.is_done else stage.advice))
            step.setEnabled(stage.is_possible or stage.is_done)
            restyle(step, "role", "next step" if stage is coming else "step")
        self.advice.setText(narration or (f"Next: {coming.advice}" if coming else _ALL_DONE))

    def _open(self, position: int) -> None:
        self._stages[position].open()
