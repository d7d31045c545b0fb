from collections.abc import Iterable
from typing import Any

from overread.domain.cases import Dataset
from overread.domain.wording import count
from overread_desktop.widgets.basics import chooser, refill

_FIND_LABELS, _IGNORE_LABELS = "find", "ignore"
_COLUMN = "column:"


class StudyChoice:
    """Three choosers that go together: a data set, one of its splits, and its labels."""

    def __init__(self, *, may_ignore_labels: bool = True) -> None:
        self._may_ignore_labels = may_ignore_labels
        self.datasets: dict[str, Dataset] = {}
        self.data = chooser("Studies", letters=8)
        self.split, self.labels = chooser("Split", letters=6), chooser("Labels", letters=6)
        self.data.setPlaceholderText("Add studies first")
        self.data.currentIndexChanged.connect(self._match_dataset)
        self._match_dataset()

    @property
    def dataset(self) -> Dataset | None:
        return self.datasets.get(self.data.currentData())

    def offer(self, datasets: Iterable[Dataset]) -> bool:
        """Returns whether that changed the chosen data set."""
        self.datasets = {dataset.name: dataset for dataset in datasets}
        changed = refill(self.data, ((name, name) for name in self.datasets))
        self._match_dataset()
        return changed

    def arguments(self) -> dict[str, Any]:
        labels = self.labels.currentData()
        chosen = {
            "data": self.data.currentData(),
            "split": self.split.currentData() or None,
            "label_column": labels.removeprefix(_COLUMN) if labels.startswith(_COLUMN) else None,
        }
        return chosen | ({"no_labels": True} if labels == _IGNORE_LABELS else {})

    def _match_dataset(self) -> None:
        dataset = self.dataset
        splits, columns = (dataset.splits, dataset.columns) if dataset else ({}, ())
        whole = f"All {count(dataset.studies, 'study')}" if dataset else "All studies"
        parts = ((f"Split {name} ({count(n, 'image')})", name) for name, n in splits.items())
        refill(self.split, [(whole, ""), *parts])
        refill(
            self.labels,
            [
                ("Labels: match them by name" if columns else "No labels", _FIND_LABELS),
                *((f"Labels: column {name}", _COLUMN + name) for name in columns),
                *[("Ignore the labels", _IGNORE_LABELS)] * self._may_ignore_labels,
            ],
        )
        self.split.setEnabled(bool(splits))
        self.labels.setEnabled(bool(columns))
