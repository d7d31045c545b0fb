from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from overread.domain.repair import REGULATORY_WARNING
from overread.operations.listing import Contents
from overread_desktop.pages.repair.options import RepairOptions
from overread_desktop.pages.repair.remedies import RemedyChoice
from overread_desktop.pages.repair.subject import SubjectForm
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    column,
    empty_page,
    holder,
    label,
    row,
    scrolling,
)
from overread_desktop.widgets.fold import Fold

BUSY = "Wait for the job under Progress, or cancel it."


class StartStep(QStackedWidget):
    run_wanted = Signal(dict)
    """With the arguments of a repair."""
    tool_wanted = Signal()
    train_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._is_busy = False
        self.subject, self.remedies, self.options = SubjectForm(), RemedyChoice(), RepairOptions()
        self.problem = Banner(role="", dismissable=True)
        self.start = button("Start the repair", self._start, "primary")
        self.hint = label(role="strong")
        choices = column(
            row((self.subject, 6), (self.remedies, 5), gap=12),
            Fold("fine-tuning options and pass criteria", self.options),
            STRETCH,
            gap=12,
        )
        foot = row((column(self.hint, label(REGULATORY_WARNING, "small"), gap=2), 1), gap=24)
        foot.addWidget(self.start)
        self.addWidget(holder(column((scrolling(holder(choices)), 1), self.problem, foot)))
        self.addWidget(
            empty_page(
                "Can the performance be got back?",
                "Add a tool on the Overview. Once an audit finds where it breaks, or Monitor "
                "confirms a decline, Overread tries remedies here, and tests the best on patients "
                "that it has never seen. You can also train a model on your own labelled studies.",
                button("Go to Overview", self.tool_wanted.emit, "primary"),
                button("Train a model", self.train_wanted.emit),
            )
        )
        self.subject.changed.connect(self._match)
        self.remedies.changed.connect(self._match)

    def show_contents(self, contents: Contents) -> None:
        self.subject.show_contents(contents)
        self.setCurrentIndex(int(not self.subject.tool.count()))

    def set_busy(self, is_busy: bool) -> None:
        self._is_busy = is_busy
        self._match()

    def _match(self) -> None:
        self.remedies.show_model(self.subject.model)
        ticked = self.remedies.ticked
        self.options.match(
            fine_tunes="fine_tuning" in ticked,
            has_new_cases=self.subject.source == "new_cases",
            has_model=self.subject.model is not None,
        )
        lacking = self.subject.lacking or "Tick at least one remedy." * (not ticked)
        self.hint.setText(BUSY if self._is_busy else lacking)
        self.hint.setVisible(bool(self.hint.text()))
        self.start.setEnabled(not self.hint.text())

    def _start(self) -> None:
        chosen = self.subject.arguments() | self.options.arguments()
        self.run_wanted.emit(chosen | {"remedy": self.remedies.asked})
