"""What a new model is to tell apart, worked out from a data set's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from overread.domain.errors import InputError
from overread.domain.scores import UNKNOWN
from overread.domain.wording import join
from overread.operations.learning.usable import no_labels
from overread.operations.selection import Selection
from overread.operations.training.requests import Train
from overread.tables.column_kinds import unfit_values
from overread.tables.reference import chosen_column
from overread.tables.vocabulary import CLASS_COLUMNS, is_unknown, whole_number, yes_or_no
from overread_models.card import TaskKind, means_no_finding, name_key

_MOST_CLASSES = 100
_UNNAMED = ("negative", "positive")


@dataclass(frozen=True)
class Target:
    task: TaskKind
    labels: tuple[str, ...]
    column: str | None = None
    """None where the labels are found by their names or positions."""
    finding: str | None = None
    """What a binary model flags, if its labels leave that open."""


def target_of(selection: Selection, request: Train) -> Target:
    dataset = selection.dataset
    texts = {
        column: [case.cells.get(column, "") for case in selection.all_cases]
        for column in dataset.columns
    }
    if not any(not is_unknown(text) for cells in texts.values() for text in set(cells)):
        raise no_labels(dataset.name)
    answers = {column: cells for column, cells in texts.items() if _is_finding(column, cells)}
    if dataset.label_source == "arrays" and len(texts) > 1:
        return _from_arrays(texts, request)
    if request.label_column is not None:
        column = chosen_column(dataset, request.label_column)
        if column in answers and not request.label:
            return _from_findings({column: texts[column]}, request.task)
        return _from_classes(column, texts[column], request)
    by_key = {name_key(column): column for column in answers}
    if request.label and all(name_key(name) in by_key for name in request.label):
        wanted = (by_key[name_key(name)] for name in request.label)
        return _from_findings({column: answers[column] for column in wanted}, request.task)
    classes = [column for column in dataset.label_columns if column not in answers]
    # A column that only lists what the others say, as in "Effusion|Mass", adds no choice.
    rivals = [at for at in classes if not by_key.keys() & set(map(name_key, _names(texts[at])))]
    if answers and not rivals and not request.label:
        return _from_findings(answers, request.task)
    if len(classes) == 1 and (not answers or (request.label and rivals)):
        return _from_classes(classes[0], texts[classes[0]], request)
    choices = join([f"'{at}'" for at in [*classes, *answers] or dataset.columns])
    problem = "Not every --label names a yes/no column" if request.label else "It is unclear what"
    raise InputError(
        f"{problem} {'of' if request.label else 'to learn from'} '{dataset.name}', which has "
        f"{choices}. Choose one column with --label-column, or yes/no columns with --label."
    )


def _is_finding(column: str, cells: list[str]) -> bool:
    answers = set(map(yes_or_no, set(cells)))
    return name_key(column) not in CLASS_COLUMNS and None not in answers and answers != {UNKNOWN}


def _names(cells: Sequence[str]) -> list[str]:
    """Each class once, with any that means no finding first."""
    names: dict[str, str] = {}
    for text in sorted(set(cells)):
        for entry in (each.strip() for each in text.split("|")):
            if not is_unknown(entry):
                name = whole_number(entry) or entry
                names.setdefault(name_key(name), name)
    return sorted(names.values(), key=lambda at: (not means_no_finding(at), _in_order(at)))


def _in_order(name: str) -> str:
    return name.zfill(9) if name.isdigit() else name.casefold()


def _from_findings(columns: dict[str, list[str]], task: TaskKind | None) -> Target:
    names = tuple(columns)
    if len(names) == 1 and task != "multiclass":
        return Target("multilabel", names) if task == "multilabel" else _one_finding(names[0])
    if len(names) == 1 or task == "binary":
        raise _wrong_task(task, names)
    return Target(task or ("multiclass" if _is_one_each(columns) else "multilabel"), names)


def _is_one_each(columns: dict[str, list[str]]) -> bool:
    rows = {tuple(map(yes_or_no, row)) for row in zip(*columns.values(), strict=True)}
    return all(row.count(1) == 1 for row in rows if set(row) != {UNKNOWN})


def _one_finding(name: str, column: str | None = None) -> Target:
    denial = "not" if means_no_finding(name) else "no"
    return Target("binary", (f"{denial} {name}", name), column, name)


def _from_arrays(columns: dict[str, list[str]], request: Train) -> Target:
    if request.label and len(request.label) != len(columns):
        raise _wrong_count(len(columns))
    found = _from_findings(columns, request.task)
    return Target(found.task, request.label or found.labels)


def _from_classes(column: str, cells: list[str], request: Train) -> Target:
    names, task = _names(cells), request.task
    reason = "has too many values" if len(names) > _MOST_CLASSES else unfit_values(names)
    if reason:
        raise InputError(
            f"The column '{column}' {reason}, so it gives no classes to learn. Choose another "
            "with --label-column."
        )
    if len(names) < 2:
        raise InputError(
            f"The column '{column}' gives only one class or none. Add labelled cases of another "
            "class, or choose another column with --label-column."
        )
    is_list = any("|" in text for text in cells)
    if {yes_or_no(name) for name in names} == {0, 1} and task in (None, "binary"):
        return _from_answers(column, request.label)
    if request.label:
        names = _chosen(column, names, request.label)
    elif is_list or task == "multilabel":
        names = [name for name in names if not means_no_finding(name)]
    if len(names) == 1 and task in (None, "binary"):
        return _one_finding(names[0], column)
    task = task or ("multilabel" if is_list else "binary" if len(names) == 2 else "multiclass")
    if (task == "binary" and len(names) != 2) or (task == "multiclass" and len(names) < 2):
        raise _wrong_task(task, names)
    return Target(task, tuple(names), column)


def _from_answers(column: str, given: tuple[str, ...]) -> Target:
    """A column such as `label` says yes or no, but not to what."""
    if len(given) > 2:
        raise _wrong_count(2)
    if len(given) == 1:
        return _one_finding(given[0], column)
    labels = given or _UNNAMED
    return Target("binary", labels, column, labels[1])


def _chosen(column: str, names: list[str], given: tuple[str, ...]) -> list[str]:
    known = {name_key(name): name for name in names}
    strangers = [name for name in given if name_key(name) not in known]
    if not strangers:
        return list(dict.fromkeys(known[name_key(name)] for name in given))
    if names != [str(position) for position in range(len(names))]:
        raise InputError(
            f"The column '{column}' has no class '{strangers[0]}'. It has {join(names)}. Give "
            "one of those as --label."
        )
    if len(given) != len(names) or len(strangers) != len(given):
        raise _wrong_count(len(names))
    return list(given)


def _wrong_count(needed: int) -> InputError:
    return InputError(
        f"The data set has {needed} numbered classes. Give --label once for each, in their order."
    )


def _wrong_task(task: TaskKind | None, names: Sequence[str]) -> InputError:
    return InputError(
        f"A {task} model cannot be made of {join(list(names))}. Leave --task out, or choose the "
        "classes with --label."
    )
