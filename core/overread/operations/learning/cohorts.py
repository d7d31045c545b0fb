"""The labelled cases of a data set, parted by patient into those to fit, select and test on."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from overread.domain.errors import InputError
from overread.domain.record import Integers
from overread.domain.tools import ModelVersion
from overread.domain.training import Population, Role
from overread.domain.wording import count, join
from overread.operations.learning.cohort import Cohort, Cohorts, kept_from
from overread.operations.learning.marks import marked_patients, marks_in
from overread.operations.learning.parting import at_most, carve, groups_of, positions_in, studies_in
from overread.operations.learning.separation import kept_apart
from overread.operations.learning.usable import usable_cases
from overread.operations.operation import Context
from overread.operations.selection import Selection, select
from overread_models.card import ModelCard

__all__ = ["Cohort", "Cohorts", "cohorts_of", "kept_apart", "role_of"]

_SPELLINGS: dict[str, Role] = {
    "train": "fit",
    "training": "fit",
    "val": "select",
    "valid": "select",
    "validation": "select",
}
_TEST_SHARE = 0.25
_SELECT_SHARE = 0.15
_SELECT_SHARE_OF_LEARNT = _SELECT_SHARE / (1 - _TEST_SHARE)


@dataclass
class _Lot:
    """Positions in the data set."""

    role: Role
    split: str | None = None
    positions: list[int] = field(default_factory=list)


def role_of(split: str) -> Role:
    return _SPELLINGS.get(split.strip().casefold(), "test")


def cohorts_of(
    context: Context,
    data: str,
    card: ModelCard,
    *,
    population: Population,
    test_split: str | None = None,
    label_column: str | None = None,
    most_to_learn: int | None = None,
    ancestor: ModelVersion | None = None,
) -> Cohorts:
    """Fits on `train`, selects on `val` and tests on the others. It carves what is missing."""
    notes: list[str] = []
    asked = select(context.workspace, data, None)
    if test_split is not None and role_of(test_split) != "test":
        notes.append(
            f"The split '{test_split}' is learnt from, so it cannot be the test. The usual "
            "held-out cases are tested instead."
        )
        test_split = None
    elif test_split is not None:
        select(context.workspace, data, test_split)
    lots = _given_lots(asked, test_split, notes)
    wanted = replace(asked, positions=sorted(at for lot in lots for at in lot.positions))
    usable, reference = usable_cases(context, wanted, card, label_column, notes)
    good = set(usable.positions)
    for lot in lots:
        lot.positions = [at for at in lot.positions if at in good]
    lots = _completed(usable, reference.values, lots, most_to_learn, notes)
    if nameless := sum(not case.patient_known for case in usable.cases):
        notes.append(
            f"'{data}' gives no patient id for {count(nameless, 'image')}. If one patient has "
            "several, they may lie in different parts, and the test would flatter the model."
        )
    cohorts = [
        Cohort.of(
            lot.role,
            population,
            lot.split,
            replace(usable, positions=lot.positions, excluded=()),
            replace(reference, values=reference.values[lot.positions]),
            card,
        )
        for lot in lots
    ]
    fit, chosen, *tests = _unshared(context, cohorts, ancestor, notes)
    return Cohorts(fit, chosen, tuple(tests), tuple(notes)).checked()


def _given_lots(asked: Selection, test_split: str | None, notes: list[str]) -> list[_Lot]:
    """To fit, to select, and one for each test, as far as the split column gives them."""
    name = asked.dataset.name
    if not any(case.split.strip() for case in asked.all_cases):
        return [_Lot("fit", None, asked.positions), _Lot("select")]
    lots = {"fit": _Lot("fit"), "select": _Lot("select")}
    tests: dict[str, _Lot] = defaultdict(lambda: _Lot("test"))
    unplaced = 0
    for position in asked.positions:
        split = asked.all_cases[position].split
        role = role_of(split)
        if not split.strip():
            unplaced += 1
        elif role != "test" or test_split is None or split.casefold() == test_split.casefold():
            lot = tests[split.casefold()] if role == "test" else lots[role]
            lot.split = lot.split or split
            lot.positions.append(position)
    if not lots["fit"].positions:
        raise InputError(
            f"'{name}' has no split named 'train', and no other is ever learnt from. It has: "
            f"{', '.join(asked.dataset.splits)}. Mark the rows to learn from as train, or remove "
            "the split column, and add the studies again."
        )
    if unplaced:
        notes.append(f"Not used: {count(unplaced, 'image')} of '{name}' with no split.")
    return [*lots.values(), *(tests[key] for key in sorted(tests))]


def _completed(
    usable: Selection, truth: Integers, lots: list[_Lot], most: int | None, notes: list[str]
) -> list[_Lot]:
    """With the missing parts carved from `train`, and no more to learn from than `most`."""
    name, (given_fit, given_select, *tests) = usable.dataset.name, lots
    fit, chosen = (groups_of(usable.all_cases, truth, lot.positions) for lot in lots[:2])
    test, fit = ([], fit) if tests else carve(fit, _TEST_SHARE)
    if given_select.split is None:
        chosen, fit = carve(fit, _SELECT_SHARE if tests else _SELECT_SHARE_OF_LEARNT)
    missing = ["selection"] * (given_select.split is None) + ["testing"] * (not tests)
    if given_fit.split is None:
        notes.append(f"'{name}' has no split column, so Overread parted it by patient.")
    elif missing:
        notes.append(
            f"'{name}' has no split for {join(missing)}, so some patients of "
            f"'{given_fit.split}' were set aside for that."
        )
    if most is not None and (offered := studies_in([*fit, *chosen])) > most:
        room = max(round(most * _SELECT_SHARE_OF_LEARNT), most - studies_in(fit))
        chosen, spare_chosen = at_most(chosen, room)
        fit, spare = at_most(fit, most - studies_in(chosen))
        if not tests:
            test += spare + spare_chosen * (given_select.split is None)
        notes.append(
            f"As asked, only {studies_in([*fit, *chosen]):,} of the {offered:,} studies of "
            f"'{name}' that could be learnt from were."
        )
    return [
        _Lot("fit", given_fit.split, positions_in(fit)),
        _Lot("select", given_select.split, positions_in(chosen)),
        *(tests or [_Lot("test", None, positions_in(test))]),
    ]


def _unshared(
    context: Context, cohorts: list[Cohort], ancestor: ModelVersion | None, notes: list[str]
) -> list[Cohort]:
    kept = cohorts[:1]
    learnt = context.workspace.tools.learnt(ancestor) if ancestor else None
    for cohort in cohorts[1:]:
        earlier = {case.patient for each in kept for case in each.selection.cases}
        shared = marked_patients(cohort, marks_in(kept))
        shared |= earlier & {case.patient for case in cohort.selection.cases}
        rest = kept_from(cohort, shared, "who, or whose image, is in an earlier part too", notes)
        if ancestor and learnt:
            seen = learnt.fit if cohort.part.role == "select" else learnt.fit | learnt.select
            why = f"from whom '{ancestor.name}' has already learnt"
            rest = kept_from(rest, marked_patients(rest, seen), why, notes)
        kept.append(rest)
    return kept
