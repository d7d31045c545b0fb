"""Choosing the images to compare, and the studies that a checkpoint is to score."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from overread.domain.cases import Dataset
from overread.domain.drift import Sample
from overread.domain.inventory import Tool
from overread.operations.drifting.comparing import drift
from overread.operations.drifting.feeding import ScoresFed, feed_scores
from overread.operations.listing import Contents
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.pages.monitor.inputs.period_field import PeriodField
from overread_desktop.widgets.basics import choose, chooser, label, refill, row


class DataField(QWidget):
    """A data set, and one of its splits if it has any."""

    def __init__(self, name: str, datasets: Sequence[Dataset]) -> None:
        super().__init__()
        self._splits = {at.name: at.splits for at in datasets}
        self.data = chooser(name, [(at.name, at.name) for at in datasets], letters=20)
        self.split = chooser(f"{name} split", letters=10)
        self.setLayout(row((self.data, 1), self.split))
        self.data.currentIndexChanged.connect(self._offer_splits)
        self._offer_splits()

    def _offer_splits(self) -> None:
        splits = self._splits[self.data.currentData()]
        refill(self.split, [("All splits", None), *((name, name) for name in splits)])
        self.split.setEnabled(bool(splits))


class CompareDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        contents: Contents,
        tool: Tool,
        last_reference: Sample | None,
    ) -> None:
        super().__init__(
            parent,
            backend,
            "Compare images",
            "The reference is what the tool was accepted on, or a time when it was known to work. "
            "Choose two data sets, or two periods of one.",
            "Compare",
        )
        self._tool = tool.name
        self.reference = DataField("Reference", contents.datasets)
        self.current = DataField("Current", contents.datasets)
        self.before, self.after = PeriodField("Reference"), PeriodField("Current")
        by_age = sorted(contents.datasets, key=lambda at: at.added_at)
        choose(self.reference.data, last_reference.data if last_reference else by_age[0].name)
        choose(self.reference.split, last_reference and last_reference.split)
        if last_reference and last_reference.first:
            self.before.first.setText(f"{last_reference.first}")
            self.before.last.setText(f"{last_reference.last}")
        choose(self.current.data, by_age[-1].name)
        own = [
            ("Brightness, layout and texture, and the model’s own features", "auto")
        ] * tool.has_model
        self.embedding = chooser("Features", [*own, ("Brightness, layout and texture", "generic")])
        self.embedding.setEnabled(tool.has_model)
        self.form.addRow("Reference", row((self.reference, 1), self.before))
        self.form.addRow("Current", row((self.current, 1), self.after))
        hint = (
            "Dates may be left empty. Within one data set, its last four weeks are then compared "
            "with all before them."
        )
        self.form.addRow("", label(hint, "small"))
        self.form.addRow("Compare by", self.embedding)
        if not tool.has_model:
            why = "A model’s own features need its weights, which this tool has not got."
            self.form.addRow("", label(why, "small"))

    def send(self) -> None:
        arguments = {
            "tool": self._tool,
            "data": self.current.data.currentData(),
            "split": self.current.split.currentData(),
            "current": self.after.period(),
            "reference_data": self.reference.data.currentData(),
            "reference_split": self.reference.split.currentData(),
            "reference": self.before.period(),
            "embedding": self.embedding.currentData() if self.embedding.isEnabled() else "auto",
        }
        self.run(f"Comparing the inputs of {self._tool}", drift, arguments, lambda result: None)


class FeedDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        contents: Contents,
        tool: Tool,
        on_done: Callable[[ScoresFed], object],
    ) -> None:
        super().__init__(
            parent,
            backend,
            "Add a checkpoint’s scores",
            f"Each study is scored, and joins the results of '{tool.name}' on the day of its date. "
            "A study that is already there is not counted twice.",
            "Score",
        )
        self._tool, self._on_done = tool.name, on_done
        self.studies = DataField("Studies", contents.datasets)
        self.labels = QCheckBox("Also store the labels of these studies")
        self.labels.setChecked(True)
        self.form.addRow("Studies", self.studies)
        self.form.addRow("", self.labels)

    def send(self) -> None:
        arguments = {
            "model": self._tool,
            "data": self.studies.data.currentData(),
            "split": self.studies.split.currentData(),
            "no_labels": not self.labels.isChecked(),
        }
        self.run(f"Scoring studies with {self._tool}", feed_scores, arguments, self._on_done)
