"""The labels that an acceptance test is judged against."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from overread.domain.columns import Coded
from overread.domain.decline import ChosenBy
from overread.domain.errors import InputError
from overread.domain.results import Labels
from overread.domain.strata import FACTOR_TITLES, NOT_STATED
from overread.operations.accepting.requests import Accept
from overread.operations.tool_results import ToolResults
from overread.store.workspace import Workspace
from overread.tables.study_keys import is_study_column
from overread.tables.study_labels import StudyLabels, read_study_labels
from overread.tables.vocabulary import FACT_COLUMNS, PATIENT_COLUMNS, is_missing
from overread_models.card import name_key

_MOST_GROUPS = 30
_USUAL_FACTORS = {*map(name_key, FACTOR_TITLES), "class"}


@dataclass(frozen=True, eq=False)
class Reference:
    labels: Labels
    table: StudyLabels | None = None
    subgroups: dict[str, Coded] = field(default_factory=dict)
    chosen_by: ChosenBy | None = None
    """What was said of stored labels, if the same was said of them all."""


def reference_of(workspace: Workspace, held: ToolResults, request: Accept) -> Reference:
    wanted = [name for name in request.subgroup if name_key(name) not in _USUAL_FACTORS]
    if request.labels is not None:
        table = read_study_labels(request.labels, held.results, request.sheet, request.label_column)
        return Reference(table.labels, table, _subgroups(table, wanted))
    if wanted or request.sheet or request.label_column:
        raise InputError(
            "A column or a sheet can only be chosen in a label table. Give one (--labels)."
        )
    from overread.metrics.weighted_sample import CHOICES
    from overread.operations.declining.label_store import stored_labels

    with workspace.tool_files.reading(held.tool.name) as file:
        stored = stored_labels(file)
    # A review queue draws flagged studies more often, so its answers are no plain sample.
    rows = stored.source.equals("") & (stored.finding.codes_in(held.results.finding) >= 0)
    if not rows.any():
        aside = ", apart from review samples, which are weighted" if len(stored) else ""
        raise InputError(
            f"'{held.tool.name}' has no stored labels{aside}. Give a label table (--labels)."
        )
    stated = (name for name, code in CHOICES.items() if (stored.chosen_by[rows] == code).all())
    return Reference(stored[rows].parts()[0], chosen_by=next(stated, None))


def _subgroups(table: StudyLabels, wanted: Sequence[str]) -> dict[str, Coded]:
    by_key = {name_key(name): name for name in table.table.columns}
    found = {}
    for name in [by_key[key] for key in FACT_COLUMNS["view"] if key in by_key][:1]:
        if (views := _groups(table, name)) is not None and len(views.used()) > 1:
            found[name] = views
    for asked in wanted:
        if (key := name_key(asked)) not in by_key:
            raise InputError(
                f"{table.table.name} has no column named '{asked}'. "
                f"It has: {', '.join(table.table.columns)}."
            )
        if (groups := _groups(table, by_key[key])) is None:
            raise InputError(
                f"The column '{by_key[key]}' identifies studies or patients, or has too many "
                f"values. Choose one that sorts the studies into at most {_MOST_GROUPS} groups."
            )
        found[by_key[key]] = groups
    return found


def _groups(table: StudyLabels, name: str) -> Coded | None:
    """None for a column that could put identifiers into a report."""
    cells = table.column(name)
    if cells is None or is_study_column(name) or name_key(name) in PATIENT_COLUMNS:
        return None
    names = Coded.of(NOT_STATED if is_missing(text) else text for text in cells.values)
    groups = Coded(names.codes[cells.codes], names.values)
    most = min(_MOST_GROUPS, max(2, len(table.labels.accession.used()) // 2))
    return groups if len(groups.used()) <= most else None
