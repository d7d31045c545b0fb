from PySide6.QtWidgets import QWidget

from overread.domain import wording
from overread.domain.audit import Finding
from overread.domain.cases import Dataset
from overread.domain.palette import VERDICT_SIGNS
from overread.operations.listing import Contents
from overread.operations.shortcuts.checked import DataChecked
from overread.operations.shortcuts.commands import CheckShortcuts, check_shortcuts
from overread_desktop.backend import Backend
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
        self._datasets: dict[str, Dataset] = {}
        self._running = False
        self.checked: DataChecked | None = None
        self.data, self.split = chooser("Studies", letters=8), chooser("Split", letters=6)
        self.labels, self.model = chooser("Labels", letters=6), chooser("Tool", letters=6)
        self.data.setPlaceholderText("Add studies first")
        self.start = button("Check the studies", self._check, "primary")
        self.outcome, self._results = Banner(), scrolling()
        choices = ((box, 1) for box in (self.data, self.split, self.labels, self.model))
        self.setLayout(column(row(*choices, self.start), self.outcome, (self._results, 1)))
        self.data.currentIndexChanged.connect(self._offer_choices)
        self._offer_choices()
        self._show_nothing()

    def show_contents(self, contents: Contents) -> None:
        self._datasets = {dataset.name: dataset for dataset in contents.datasets}
        refill(self.data, ((name, name) for name in self._datasets))
        models = ((f"Also probe {model.name}", model.name) for model in contents.models)
        refill(self.model, [("No tool", ""), *models])
        self._offer_choices()
        if self.checked and self.checked.data not in self._datasets:
            self._show_nothing()

    def _offer_choices(self) -> None:
        dataset = self._datasets.get(self.data.currentData())
        splits, columns = (dataset.splits, dataset.columns) if dataset else ({}, ())
        refill(self.split, [("All splits", ""), *((f"Split {name}", name) for name in splits)])
        unaided = "Labels: find them" if columns else "No labels"
        refill(self.labels, [(unaided, ""), *((f"Labels: {name}", name) for name in columns)])
        self.split.setEnabled(bool(splits))
        self.labels.setEnabled(bool(columns))
        self.start.setEnabled(dataset is not None and not self._running)

    def _check(self) -> None:
        request = CheckShortcuts(
            data=self.data.currentData(),
            split=self.split.currentData() or None,
            label_column=self.labels.currentData() or None,
            model=self.model.currentData() or None,
        )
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
        self._offer_choices()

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
