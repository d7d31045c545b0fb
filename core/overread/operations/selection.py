"""The cases and labels that a request names."""

from dataclasses import dataclass

from overread.domain.cases import Case, Dataset
from overread.domain.errors import InputError
from overread.domain.scores import Reference
from overread.store.workspace import Workspace
from overread.tables.reference import read_reference
from overread_models.card import ModelCard


@dataclass(frozen=True)
class Selection:
    dataset: Dataset
    all_cases: list[Case]
    positions: list[int]

    @property
    def cases(self) -> list[Case]:
        return [self.all_cases[position] for position in self.positions]

    def without(self, files: set[str]) -> "Selection":
        kept = [at for at in self.positions if self.all_cases[at].file not in files]
        return Selection(self.dataset, self.all_cases, kept)

    def reference(self, card: ModelCard, column: str | None) -> Reference | None:
        # Read from the whole data set, so that a column means the same in every split.
        whole = read_reference(card, self.dataset, self.all_cases, column)
        if whole is None:
            return None
        chosen = Reference(whole.values[self.positions], whole.source, whole.notes)
        return chosen if chosen.labelled else None


def select(workspace: Workspace, data: str, split: str | None) -> Selection:
    dataset = workspace.datasets.get(data)
    cases = workspace.datasets.cases(data)
    positions = [
        position
        for position, case in enumerate(cases)
        if split is None or case.split.casefold() == split.casefold()
    ]
    if not positions:
        known = f"It has: {', '.join(dataset.splits)}."
        raise InputError(
            f"'{data}' has no split named '{split}'. "
            + (known if dataset.splits else "Its labels have no split column; leave --split out.")
        )
    return Selection(dataset, cases, positions)
