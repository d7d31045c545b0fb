"""The cases and labels that a request names."""

from dataclasses import dataclass, replace

from overread.domain.cases import Case, Dataset, Excluded
from overread.domain.errors import InputError
from overread.domain.exclusions import excluded_by
from overread.domain.scores import Reference
from overread.store.workspace import Workspace
from overread.tables.arrays import reference_by_position
from overread.tables.reference import read_reference
from overread_models.card import ModelCard


@dataclass(frozen=True)
class Selection:
    dataset: Dataset
    all_cases: list[Case]
    positions: list[int]
    excluded: tuple[Excluded, ...] = ()
    """Those of the split that the inclusion rules leave out."""

    @property
    def cases(self) -> list[Case]:
        return [self.all_cases[position] for position in self.positions]

    def without(self, files: set[str]) -> "Selection":
        kept = [at for at in self.positions if self.all_cases[at].file not in files]
        return replace(self, positions=kept)

    def reference(self, card: ModelCard, column: str | None) -> Reference | None:
        """A row for each case."""
        # Read from the whole data set, so that a column means the same in every split.
        if self.dataset.label_source == "arrays" and column is None:
            whole: Reference | None = reference_by_position(card, self.dataset, self.all_cases)
        else:
            whole = read_reference(card, self.dataset, self.all_cases, column)
        if whole is None:
            return None
        chosen = Reference(whole.values[self.positions], whole.source, whole.notes)
        return chosen if chosen.labelled else None


def select(workspace: Workspace, data: str, split: str | None) -> Selection:
    dataset = workspace.datasets.get(data)
    cases = workspace.datasets.cases(data)
    in_split = {
        case.file: position
        for position, case in enumerate(cases)
        if split is None or case.split.casefold() == split.casefold()
    }
    if not in_split:
        known = f"It has: {', '.join(dataset.splits)}."
        raise InputError(
            f"'{data}' has no split named '{split}'. "
            + (known if dataset.splits else "Its labels have no split column; leave --split out.")
        )
    excluded = tuple(at for at in excluded_by(dataset.inclusion, cases) if at.file in in_split)
    if len(excluded) == len(in_split):
        raise InputError(
            f"The inclusion rules of '{data}' ({dataset.inclusion.text}) leave out every image. "
            "Change them on the Studies page, or with `overread data rules`."
        )
    selection = Selection(dataset, cases, list(in_split.values()), excluded)
    return selection.without({each.file for each in excluded})
