from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from overread.domain.audit import Verdict
from overread.domain.card_check import CardCheck, Outcome, Step
from overread.domain.cases import Dataset
from overread.domain.wording import count, join
from overread_desktop.dialogs.add_model.step import new_form
from overread_desktop.dialogs.add_studies import TABLE_SUFFIXES
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, chooser, column, label, refill, row
from overread_desktop.widgets.path_field import PathField

VERDICTS: dict[Outcome, Verdict] = {
    "passed": "holds",
    "warning": "breaks",
    "inconclusive": "inconclusive",
    "unchecked": "inconclusive",
}
_ABOUT = (
    "A model that is given images in the wrong way still gives scores, only wrong ones. The check "
    "tries these settings, and other common ones, on a sample of your labelled studies. It takes "
    "a few minutes, or longer for volumes and large models."
)


class Finding(QWidget):
    """One half of the check: its verdict, and the small print."""

    def __init__(self) -> None:
        super().__init__(visible=False)
        self.banner, self.notes = Banner(), label(role="muted")
        self.notes.setContentsMargins(14, 0, 0, 0)
        self.setLayout(column(self.banner, self.notes, gap=4))

    def show_step(self, step: Step) -> None:
        self.banner.say(VERDICTS[step.outcome], step.headline, step.detail)
        notes = list(step.notes)
        if step.unreadable:
            lost = count(len(step.unreadable), "image")
            notes.append(f"{lost} could not be used; in the first, {step.unreadable[0].reason}.")
        self.notes.setText("\n".join(f"• {note}" for note in notes))
        self.notes.setVisible(bool(notes))
        self.show()


class CheckStep(QWidget):
    def __init__(self, add_studies: Callable[[], object]) -> None:
        super().__init__()
        self._datasets: dict[str, Dataset] = {}
        self.data, self.column = chooser("Studies"), chooser("Label column")
        types = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)})"
        hint = "Optional: a table of files, with the author's score for each"
        self.scores = PathField("Author's scores", "file", types, hint)
        self.by_scores, self.by_labels = Finding(), Finding()
        self.no_studies, self._about = Banner(), label(_ABOUT, "muted")
        self.changed = label(role="strong")
        self.changed.hide()
        form = new_form()
        more = button("Add studies…", add_studies)
        form.addRow("Studies", row((self.data, 3), (self.column, 2), more))
        form.addRow("Author's scores", self.scores)
        self._findings = column(self.by_scores, self.by_labels, gap=10)
        parts = (form, self.changed, self._about, self.no_studies, self._findings)
        self.setLayout(column(*parts, STRETCH, gap=10))
        self.setFocusProxy(self.data)
        self.data.currentIndexChanged.connect(self._offer_columns)

    def offer(self, datasets: tuple[Dataset, ...]) -> None:
        self._datasets = {each.name: each for each in datasets}
        refill(self.data, ((f"{at.name} ({at.labelled:,} labelled)", at.name) for at in datasets))
        self._offer_columns()
        for field in (self.data, self.column, self.scores):
            field.setEnabled(bool(datasets))
        self.no_studies.say(
            "inconclusive",
            "There are no studies to check it on.",
            "Add some, or go on without the check. Overread will prove that the model runs, but "
            "not that its images are prepared rightly, or its outputs named in the right order.",
        )
        self.no_studies.setVisible(not datasets)

    def options(self) -> dict[str, Any]:
        return {
            "data": self.data.currentData(),
            "label_column": self.column.currentData(),
            "reference_scores": self.scores.path(),
        }

    def show_check(self, check: CardCheck | None) -> None:
        self._about.setVisible(check is None)
        self.changed.setVisible(check is not None and self.changed.isVisible())
        self.by_scores.hide()
        self.by_labels.hide()
        if check:
            self.by_scores.show_step(check.reference_scores)
            self.by_labels.show_step(check.labels)
            unasked = check.reference_scores.outcome == "unchecked"
            self._findings.insertWidget(0, self.by_labels if unasked else self.by_scores)

    def announce(self, changes: tuple[str, ...]) -> None:
        self.changed.setText(f"The settings now have {join(list(changes))}.")
        self.changed.show()

    def _offer_columns(self) -> None:
        dataset = self._datasets.get(self.data.currentData())
        named = ((f"Labels from {name}", name) for name in (dataset.columns if dataset else ()))
        refill(self.column, [("Find the labels by name", None), *named])
