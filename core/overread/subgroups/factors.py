"""The ways in which an audit's studies are divided: by their headers, and by their table."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from overread.domain.cases import Case
from overread.domain.columns import Coded
from overread.domain.errors import InputError
from overread.domain.record import Integers
from overread.domain.scores import UNKNOWN
from overread.domain.strata import NOT_STATED
from overread.domain.subgroups import FEWEST_PATIENTS, RARE, Factor, PassedOver
from overread.subgroups import grouping
from overread.tables import column_kinds
from overread.tables.study_facts import FACT_NAMES
from overread.tables.vocabulary import FACT_COLUMNS, is_missing
from overread_models.card import name_key

MOST_COLUMNS = 30
_USUAL = {
    "sex": FACT_NAMES["sex"],
    "age": FACT_NAMES["age"],
    "view": FACT_COLUMNS["view"],
    "scanner": FACT_NAMES["scanner"],
    "site": FACT_NAMES["site"],
    "scanner model": ("scannermodel",),
}
_SHOWN_ONLY = "repeats the labels: its figures are given, but no worst group is sought in it"
_READ_AT_IMPORT = ("sex", "age", "view")


class Described:
    """What is known of each study, from all of its images."""

    def __init__(self, studies: Sequence[Sequence[Case]]) -> None:
        self._studies = studies
        self.patients: Integers = Coded.of(each[0].patient for each in studies).codes
        names = (column for each in studies for case in each for column in case.cells)
        self.columns = {name_key(column): column for column in dict.fromkeys(names)}

    def usual(self, name: str) -> Factor:
        """A scanner or site in the table goes before the header's, which anonymisers overwrite."""
        if name == "age":
            ages = ([case.image.age_years for case in each] for each in self._studies)
            years = [next((age for age in each if age is not None), np.nan) for each in ages]
            return grouping.age_bands(np.array(years), self.patients)
        field = name.replace(" ", "_")
        column = "" if name in _READ_AT_IMPORT else self.column_of(name)

        def stated(case: Case) -> str:
            cell = case.cells.get(column, "")
            return cell if cell and not is_missing(cell) else str(getattr(case.image, field))

        texts = Coded.of(_together(map(stated, each)) for each in self._studies)
        return grouping.categories(name, texts, self.patients)

    def column_of(self, usual: str) -> str:
        return next((self.columns[key] for key in _USUAL[usual] if key in self.columns), "")

    def texts(self, column: str) -> Coded:
        cells = ([case.cells.get(column, "") for case in each] for each in self._studies)
        return Coded.of(each[0] if len(each) == 1 else _together(each) for each in cells)

    def factor(self, column: str, texts: Coded) -> Factor:
        first = Coded(texts.codes, [at.split(" + ")[0] for at in texts.values])
        if column_kinds.mostly_dates([text for text in texts.values if text]):
            years = (re.search(r"(19|20)\d\d", text) for text in texts.values)
            texts = Coded(texts.codes, [year[0] if year else "" for year in years])
        elif (numbers := grouping.numbers_of(first)) is not None:
            return grouping.quarters(column, numbers, self.patients)
        return grouping.categories(column, texts, self.patients)


def check_asked(asked: Sequence[str], cases: Sequence[Case]) -> None:
    described = Described([[case] for case in cases])
    for name in asked:
        if name_key(name) not in described.columns and not _usual_name(name):
            known = [at for at in described.columns.values() if not column_kinds.identifies(at)]
            close = difflib.get_close_matches(name, known, 1)
            raise InputError(
                f"There is no column named '{name}' to divide the studies by. "
                + (f"Did you mean {close[0]}? " if close else "")
                + f"Choose from: {', '.join(dict.fromkeys([*known, *_USUAL]))}."
            )
        if column_kinds.identifies(name):
            raise InputError(
                f"The column '{name}' could identify a patient, so it cannot be a subgroup. "
                "Choose one that many patients share, such as a ward or a scanner."
            )
    factors, _ = factors_of(described, asked, (), None, automatic=False)
    names = {name_key(factor.name) for factor in factors if _shown(factor)}
    for name in asked:
        if not names & {name_key(name), name_key(_usual_name(name))}:
            raise InputError(
                f"No value of '{name}' is shared by {FEWEST_PATIENTS} of these patients, so it "
                "cannot be a subgroup. Fill it in, or put its values into a few wider groups."
            )


def factors_of(
    described: Described,
    asked: Sequence[str],
    label_names: Collection[str],
    truth: Integers | None,
    *,
    automatic: bool = True,
) -> tuple[tuple[Factor, ...], tuple[PassedOver, ...]]:
    """The usual ones, those asked for, then the other columns that are fit; and the rest."""
    wanted = {name_key(name) for name in asked}
    factors: list[Factor] = []
    passed_over, columns = [], dict(described.columns)
    for name in _USUAL:
        factor, key = described.usual(name), name_key(described.column_of(name))
        is_asked = name in map(_usual_name, asked)
        # Failing this, the table's column gets its turn: it may hold "20-29", or 1 and 2 for sex.
        if _shown(factor) and (len(factor.groups.values) > 1 or (is_asked and not key)):
            columns.pop(key, None)
            if is_asked or name != "scanner model" or not _twin(factor, factors):
                factors.append(factor)
    patterns = None if truth is None else _label_patterns(truth)
    for column in [columns.pop(key) for key in list(columns) if key in wanted]:
        factor = described.factor(column, described.texts(column))
        if repeats := _repeats(factor, patterns):
            passed_over.append(PassedOver(column=column, reason=_SHOWN_ONLY))
        factors.append(replace(factor, searched=not repeats))
    most = len(factors) + MOST_COLUMNS
    for column in columns.values() if automatic else ():
        found = column_kinds.unfit_name(column, label_names) or (
            _from_column(described, column, patterns)
            if len(factors) < most
            else f"is beyond the first {MOST_COLUMNS} that are fit"
        )
        if isinstance(found, Factor) and (twin := _twin(found, factors)):
            found = f"divides the studies as {twin} does"
        if isinstance(found, Factor):
            factors.append(found)
        else:
            passed_over.append(PassedOver(column=column, reason=found))
    return tuple(factors), tuple(passed_over)


def _from_column(described: Described, column: str, patterns: Integers | None) -> Factor | str:
    texts = described.texts(column)
    values = [text for text in texts.values if not is_missing(text)]
    if why := column_kinds.unfit_values(values):
        return why
    if _are_serial(values, int(described.patients.max()) + 1):
        return "holds identifiers"
    factor = described.factor(column, texts)
    groups = factor.groups
    if groups.equals(RARE).sum() > (~groups.equals(NOT_STATED)).sum() / 2:
        return "has too many different values"
    if len(groups.values) < 2:
        return "has one value for all these studies"
    return "repeats the labels" if _repeats(factor, patterns) else factor


def _are_serial(values: Sequence[str], patients: int) -> bool:
    """Whole numbers of which nearly every patient has their own."""
    return len(values) > max(0.9 * patients, 20) and all(map(str.isdecimal, values))


def _label_patterns(truth: Integers) -> Integers:
    """A number for each combination of labels, or -1 without any."""
    patterns = Coded.of(row.tobytes().hex() for row in truth).codes
    return np.where((truth == UNKNOWN).all(axis=1), -1, patterns)


def _repeats(factor: Factor, patterns: Integers | None) -> bool:
    """Among three classes, a group that all but gives the class would retell their confusion."""
    if patterns is None:
        return False
    codes, patterns = factor.groups.codes[patterns >= 0], patterns[patterns >= 0]
    if _follows(codes, patterns):
        return True
    counts = np.zeros((codes.max() + 1, patterns.max() + 1))
    np.add.at(counts, (codes, patterns), 1)
    unexplained = len(codes) - counts.max(axis=1).sum()
    sizes = counts.sum(axis=0)
    return bool(np.count_nonzero(sizes) > 2 and 5 * unexplained < len(codes) - sizes.max())


def _follows(codes: Integers, others: Integers) -> bool:
    """Whether studies that are alike in `others` are always alike in `codes`."""
    one_each = np.zeros(others.max(initial=0) + 1, int)
    one_each[others] = codes
    return bool((one_each[others] == codes).all())


def _twin(factor: Factor, earlier: Iterable[Factor]) -> str | None:
    codes = factor.groups.codes
    for other in earlier:
        if _follows(codes, other.groups.codes) and _follows(other.groups.codes, codes):
            return other.name
    return None


def _shown(factor: Factor) -> bool:
    return bool(set(factor.groups.values) - {RARE, NOT_STATED})


def _usual_name(name: str) -> str:
    return next((usual for usual, keys in _USUAL.items() if name_key(name) in keys), "")


def _together(texts: Iterable[str]) -> str:
    """A study of a frontal and a lateral film has both views."""
    return " + ".join(sorted(set(filter(None, texts))))
