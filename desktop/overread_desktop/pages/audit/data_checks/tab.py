from PySide6.QtWidgets import QWidget

from overread.domain import wording
from overread.domain.audit import Finding
from overread.domain.palette import VERDICT_SIGNS
from overread.operations.listing import Contents
from overread.operations.shortcuts.checked import DataChecked
from overread.operations.shortcuts.commands import CheckShortcuts, check_shortcuts
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.study_choice import StudyChoice
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    chooser,
    column,
    empty_page,
    holder,
    label,
    mark,
    refill,
    row,
    scrolling,
    set_content,
)
from overread_desktop.widgets.section_card import section_card


class DataChecksTab(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._running = False
        self.checked: DataChecked | None = None
        self._studies = studies = StudyChoice(may_ignore_labels=False)
        self.data, self.split, self.labels = studies.data, studies.split, studies.labels
        self.model = chooser("Tool", letters=6)
        self.start = button("Check the studies", self._check, "primary")
        self.outcome, self._results = Banner(), scrolling()
        choices = ((box, 1) for box in (self.data, self.split, self.labels, self.model))
        self.setLayout(column(row(*choices, self.start), self.outcome, (self._results, 1)))
        self._match_start()
        self._show_nothing()

    def show_contents(self, contents: Contents) -> None:
        self._studies.offer(contents.datasets)
        models = (
            (f"Also probe {wording.model_title(model)}", model.name) for model in contents.models
        )
        refill(self.model, [("No tool", ""), *models])
        self._match_start()
        if self.checked and self.checked.data not in self._studies.datasets:
            self._show_nothing()

    def _match_start(self) -> None:
        self.start.setEnabled(self._studies.dataset is not None and not self._running)

    def _check(self) -> None:
        model = self.model.currentData() or None
        request = CheckShortcuts(model=model, **self._studies.arguments())
        self._set_running(running=True)
        self._show_nothing()
        self._backend.start(
            f"Checking {request.data}",
            check_shortcuts,
            request,
            self._show,
            self.outcome.complain,
            lambda: self._set_running(running=False),
        )

    def _set_running(self, *, running: bool) -> None:
        self._running = running
        self._match_start()

    def _show_nothing(self) -> None:
        self.checked = None
        self.outcome.hide()
        advice = (
            "Choose studies and press Check the studies. You will see whether brightness, framing, "
            "marks, view or scanner give the label away, which images occur twice, and which "
            "patients are in two splits. No tool is needed."
        )
        set_content(self._results, empty_page("Are these studies a fair test?", advice))

    def _show(self, checked: DataChecked) -> None:
        self.checked = checked
        labels = wording.join([wording.label_text(each) for each in checked.labels])
        self.outcome.say(checked.tone, checked.headline, f"Labels: {labels or 'none'}.")
        cards = [*map(_finding_card, checked.findings), *map(section_card, checked.sections())]
        set_content(self._results, holder(column(*cards, STRETCH, gap=10)))


def _finding_card(finding: Finding) -> QWidget:
    title = label(f"{VERDICT_SIGNS[finding.tone]} {finding.title}", "strong")
    mark(title, finding.tone)
    advice = label(f"{finding.message} {finding.remedy}")
    return card(title, advice, label(finding.evidence, "small"), gap=4, margin=12)
